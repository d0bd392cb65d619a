from slpy._ext.base.difference cimport Difference
from slpy._ext.learn.step_log cimport StepLog


cdef class WeightCopy:
    cdef float[::1] w
    # The direction of the next step.
    cdef Difference d
    # None if no other process has a copy of w.
    cdef public StepLog log
    # w moves this many times as far as the variables do; see rounds.pyx.
    cdef readonly double damping

    cdef int _move_weights(self, double step) except -1 nogil
