"""What the dual solvers share: weights that follow their variables, here and in other processes."""


cdef class WeightCopy:
    """One process's weights, float32 [weight]. A subclass holds the dual variables."""

    def __init__(self, float[::1] w):
        self.w, self.d, self.damping = w, Difference(), 1

    cdef int _move_weights(self, double step) except -1 nogil:
        self.d.add_to(&self.w[0], self.damping * step)
        if self.log is not None:
            self.log.append(self.d, step)
        return 0
