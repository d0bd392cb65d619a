from libc.stdint cimport int32_t


cdef class Buffer:
    cdef void* data
    cdef size_t capacity
    # Room for at least `size` bytes. What the buffer held is kept, but may move.
    cdef void* reserve(self, size_t size) except NULL nogil


cdef class Record(Buffer):
    cdef int32_t* payload
    cdef Py_ssize_t size
    cdef double loss
    # Makes the record `count` int32s longer, and returns the first of them.
    cdef int32_t* extend(self, Py_ssize_t count) except NULL nogil
