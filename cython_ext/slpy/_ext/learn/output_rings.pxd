from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.system cimport Heartbeat


cdef class OutputRings:
    cdef int32_t[:, ::1] rings
    cdef int64_t[:, ::1] counters
    cdef Heartbeat heartbeat
    cdef Py_ssize_t count
    cdef int put(self, Py_ssize_t k, const void* payload, Py_ssize_t size) except -1 nogil
    cdef int take(self, Py_ssize_t k, void* payload, Py_ssize_t size) except -1 nogil
    cdef int64_t written(self, Py_ssize_t k) noexcept nogil
    cdef int64_t read(self, Py_ssize_t k) noexcept nogil
