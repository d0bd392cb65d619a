"""What the dual solvers share: weights that follow their variables, here and in other processes."""

from libc.string cimport memcpy

from slpy._ext.base.difference cimport Term

from slpy.base.arrays import zero_weights

# Features are numbered as they first occur, so the first copies tend to be the busiest.
cdef Py_ssize_t BUSY_ONE_IN = 8


cdef class WeightCopy:
    """One process's weights, float32 [weight]. A subclass holds the dual variables."""

    def __init__(self, float[::1] w):
        self.w, self.d, self.damping = w, Difference(), 1

    def link(self, StepLog log, shared):
        """Send changes to other processes, except those in the range `shared`."""
        self.log, self.logs_steps = log, not shared
        self.shared_start, self.shared_stop = shared.start, shared.stop
        if shared:
            self.logged = zero_weights(self.w.shape[0])  # untouched pages cost nothing
            log.logged = &self.logged[0]

    cdef int _move_weights(self, double step) except -1 nogil:
        if self.logs_steps:
            self.log.append(self.d, step)
        if self.logs_steps or self.damping == 1:
            self.d.add_to(&self.w[0], self.damping * step)
            return 0
        self.d.flatten()
        cdef float[2] scales = [self.damping * step, step]
        cdef float* w = &self.w[0]
        cdef const Term* terms = self.d.terms
        cdef Py_ssize_t k
        for k in range(self.d.size):
            w[terms[k].index] += scales[<int>is_shared(self, terms[k].index)] * terms[k].value
        return 0

    cdef void note_copies(self) noexcept nogil:
        cdef Py_ssize_t stop = self.shared_stop, size = self.w.shape[0]
        if not self.logs_steps:
            memcpy(self.log.logged, &self.w[0], self.shared_start * sizeof(float))
            memcpy(self.log.logged + stop, &self.w[0] + stop, (size - stop) * sizeof(float))

    cdef int log_changes(self, bint is_complete) except -1 nogil:
        cdef Py_ssize_t stop = self.shared_start // (1 if is_complete else BUSY_ONE_IN)
        cdef float factor = 1 / self.damping
        if not self.logs_steps:
            self.log.append_changes(&self.w[0], 0, stop, factor)
            self.log.append_changes(&self.w[0], self.shared_stop, self.w.shape[0], factor)
        return 0
