from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.base.system cimport Heartbeat
from slpy._ext.learn.output_rings cimport OutputRings
from slpy._ext.learn.step_log cimport StepLog
from slpy._ext.problems.problem cimport Problem


# What the learner needs to know of a decoded output, beside its record's payload.
cdef struct RecordHeader:
    double loss
    double squared_norm  # of d; negative if not worked out
    int32_t example
    int32_t size


cdef class DecodeQueue:
    cdef Problem problem
    cdef OutputRings rings
    cdef Heartbeat heartbeat
    cdef int32_t[::1] order
    cdef int64_t[::1] cursor
    cdef Py_ssize_t size
    # How many of their outputs the learner has yet to get.
    cdef Py_ssize_t outstanding
    cdef Py_ssize_t turn
    # The latest output, and its payload.
    cdef RecordHeader header
    cdef Record record
    cdef int _decode(self, Py_ssize_t position, const float[::1] w) except -1 nogil
    cdef int announce_end(self, StepLog log) except -1 nogil
    cdef int decode_next(self, const float[::1] w) except -1 nogil
    cdef int receive(self) except -1 nogil
