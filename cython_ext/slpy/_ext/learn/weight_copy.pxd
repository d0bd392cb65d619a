from slpy._ext.base.difference cimport Difference
from slpy._ext.learn.step_log cimport StepLog


cdef class WeightCopy:
    cdef float[::1] w
    # The direction of the next step.
    cdef Difference d
    # None if no other process has a copy of w.
    cdef StepLog log
    # Of the weights in this range, there is one set for all processes.
    cdef Py_ssize_t shared_start, shared_stop
    # Whether each step is logged. If weights are shared, the few copies are instead compared now
    # and then with what they were, which costs far less.
    cdef bint logs_steps
    cdef float[::1] logged
    # The copies move this many times as far as the variables do; see rounds.pyx.
    cdef readonly double damping

    cdef int _move_weights(self, double step) except -1 nogil
    # Before a series of steps: the copies are now as the other processes have them.
    cdef void note_copies(self) noexcept nogil
    # Logs how the copies have changed, or only the busiest, unless the steps have been logged.
    # The damping may change only after a complete log.
    cdef int log_changes(self, bint is_complete) except -1 nogil


cdef inline bint is_shared(WeightCopy copy, Py_ssize_t index) noexcept nogil:
    return <size_t>(index - copy.shared_start) < <size_t>(copy.shared_stop - copy.shared_start)
