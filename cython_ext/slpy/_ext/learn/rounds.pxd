from libc.stdint cimport int64_t

from slpy._ext.base.system cimport Heartbeat
from slpy._ext.learn.step_log cimport SKETCH_SIZE, StepLog
from slpy._ext.learn.weight_copy cimport WeightCopy


cdef class Rounds:
    cdef WeightCopy sets
    cdef StepLog log
    cdef Heartbeat heartbeat
    cdef int64_t[:, ::1] progress
    cdef bint in_lockstep
    cdef int64_t finished
    # The phase under way has `n_visits` visits, and takes the `n_rounds` rounds after `first`.
    cdef int64_t n_visits, visited, first
    cdef public int64_t n_rounds
    # Running sums of u.v and of u.u, for this process's change u and the others' v.
    cdef double overlap, squares
    cdef readonly double replay_seconds

    cdef void begin(self, Py_ssize_t n_visits) noexcept nogil
    cdef int count_visit(self) except -1 nogil
    cdef int end(self) except -1 nogil

    cdef int _finish_round(self) except -1 nogil
    cdef void _replay_others(self, float* sketch) noexcept nogil
    cdef bint _have_all(self, int stage) noexcept nogil
    cdef int _pause(self) except -1 nogil
    cdef void _adapt_damping(self, const float* own, const float* others) noexcept nogil
