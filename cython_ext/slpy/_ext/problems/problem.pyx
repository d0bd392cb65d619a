"""The one interface through which solvers see tasks; problem.pxd states the contract."""

from libc.math cimport fabs

import numpy as np

from slpy.base.errors import TaskError

# A decoder may add up its scores in float32.
cdef double ROUNDING = 1e-3


cdef class Problem:
    """A subclass also defines `__reduce__`, so that spawned workers can receive it."""

    def __cinit__(self):
        self.exact = self.decodes_with_loss = True

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int subtract_part(self, Py_ssize_t example, int32_t part, Difference d) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef void expect_example(self, Py_ssize_t example) noexcept nogil:
        pass

    cdef void expect_record(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size
    ) noexcept nogil:
        pass

    cdef int require_best(self, Py_ssize_t example, double found, double known) except -1 nogil:
        if self.foreign and self.exact and found < known - ROUNDING * (1 + fabs(known)):
            with gil:
                raise TaskError(
                    f"example {example}: the decoder's output scores {known - found:.4g} below a"
                    " known output; run slpy.check_task, or set approximate = True on the task"
                )
        return 0

    def allow_shortcuts(self, bint allowed):
        """While allowed, `decode` may miss the best output to save time. No gap is then true."""

    def complete(self, weights):
        """Fill in the hidden parts of gold outputs afresh; return the examples that changed."""
        return []

    def probe(self, Py_ssize_t example, const float[::1] w, float loss_scale=1):
        """Decode one example; return its loss and d as a dense vector, to check a task by."""
        cdef Record record = Record()
        cdef Difference d = Difference()
        if not 0 <= example < self.n_examples or w.shape[0] != self.n_weights:
            raise ValueError("the example or the weights do not fit this problem")
        dense = np.zeros(self.n_weights, np.float32)
        cdef float[::1] view = dense
        self.decode(example, w, loss_scale, record)
        self.subtract(example, record.payload, record.size, d)
        d.add_to(&view[0], 1)
        return record.loss, dense

    def probe_log_loss(self, Py_ssize_t example, const float[::1] w, double leeway=0):
        """One example's log loss, and the entropy and the dense mean of d that `infer` gives."""
        cdef Record record = Record()
        cdef Difference d = Difference()
        if not 0 <= example < self.n_examples or w.shape[0] != self.n_weights:
            raise ValueError("the example or the weights do not fit this problem")
        dense = np.zeros(self.n_weights, np.float32)
        cdef float[::1] view = dense
        cdef Term term
        loss = self.infer(example, w, leeway, record)
        for k in range(record.size // 2):
            term = (<Term*>record.payload)[k]
            if term.index < 0:
                view[~term.index] += term.value
            else:
                d.clear()
                self.subtract_part(example, term.index, d)
                d.add_to(&view[0], term.value)
        return loss, record.loss, dense
