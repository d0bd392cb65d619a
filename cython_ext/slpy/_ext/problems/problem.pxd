# The contract between solvers and tasks. Throughout, d = phi(gold) - phi(output).

from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference


cdef class Problem:
    cdef readonly Py_ssize_t n_examples
    cdef readonly Py_ssize_t n_weights
    # Whether `decode` finds the true maximum. If not, the duality gap is only an estimate.
    cdef readonly bint exact
    # Whether `decode` can take the loss into account. If not, only perceptrons apply.
    cdef readonly bint decodes_with_loss
    # A user's code: its weights must hold still during a decode, and its claim to be exact
    # is checked.
    cdef readonly bint foreign

    # Finds argmax of w.phi(output) + loss_scale * loss(gold, output) for one example. Into the
    # empty `record` go the loss, unscaled, and a payload from which `subtract` can work out d.
    # Equal outputs must give equal payloads, and the gold an empty one. Another process may be
    # changing w, so read each score once and then search.
    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil

    # Appends the terms of d for a record. An index may occur more than once.
    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil

    # Optional hints, a few examples ahead, by which to prefetch: first that an example will be
    # visited, and then that a record of it will be subtracted.
    cdef void expect_example(self, Py_ssize_t example) noexcept nogil
    cdef void expect_record(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size
    ) noexcept nogil

    # Raises if a foreign decoder that claims to be exact did worse than a known output.
    cdef int require_best(self, Py_ssize_t example, double found, double known) except -1 nogil
