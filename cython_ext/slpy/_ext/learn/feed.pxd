from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.base.system cimport Heartbeat
from slpy._ext.learn.mailboxes cimport Mailboxes
from slpy._ext.problems.problem cimport Problem


cdef struct Output:
    double loss
    double squared_norm  # of d; negative if not worked out
    int32_t example
    int32_t size


cdef class Snapshot:
    cdef const float[::1] source
    cdef float[::1] copy
    cdef double due
    cdef int64_t n_calls
    cdef int64_t next_forced
    cdef void refresh(self) noexcept nogil
    cdef void refresh_if_due(self) noexcept nogil


cdef class Feed:
    cdef Problem problem
    cdef Mailboxes mailboxes
    cdef Heartbeat heartbeat
    # The examples to decode. The cursor holds the next unclaimed position, and then their number.
    cdef int32_t[::1] order
    cdef int64_t[::1] cursor
    cdef Py_ssize_t size
    # How many of their outputs the learner has yet to get.
    cdef Py_ssize_t outstanding
    cdef Py_ssize_t turn
    # The latest output, and its payload.
    cdef Output output
    cdef Record record
    cdef int _decode(self, Py_ssize_t position, const float[::1] w) except -1 nogil
    cdef int decode_next(self, const float[::1] w) except -1 nogil
    cdef int receive(self) except -1 nogil
