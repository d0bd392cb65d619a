cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t

from slpy._ext.base.buffer cimport Buffer


@cython.final
cdef class ForwardBackward:
    cdef readonly Py_ssize_t n_labels, width
    # The transitions that have a score, as a Viterbi lists them. Row n_labels is the start.
    cdef const int64_t[::1] offsets
    cdef const uint16_t[::1] labels
    # Every score is multiplied by this.
    cdef double scale

    # The labels whose transitions are a row of `matrix`, and the others. The start is in neither.
    cdef const uint16_t[::1] full_rows, sparse_rows
    # [previous]: its row, or -1. The start has the last.
    cdef const int32_t[::1] row_of
    # [row, label]: 0 or FORBIDDEN; those plus the scores; and their potentials.
    cdef const float[:, ::1] penalties
    cdef float[:, ::1] row_scores
    cdef double[:, ::1] matrix
    # [listed transition], kept only if some rows are sparse: its score and its potential.
    cdef float[::1] cell_scores
    cdef double[::1] cells
    # Potentials are relative to the `top` score. This is that of a transition that is not listed.
    cdef double top, unlisted
    # [label]: the potential of ending there; and 1, with 0 in the padding.
    cdef const double[::1] ends, ones

    cdef Buffer memory
    cdef Py_ssize_t length
    # All are [position, label], with rows of `width`. `forward` is the label's probability given
    # the positions up to its own, and `backward` weighs its own score and all that follows.
    cdef float* scores
    cdef double* forward
    cdef double* backward
    cdef double* marginals
    # [position]: what its forward row was divided by.
    cdef double* sums

    cdef void load(self, const float* values, double scale) noexcept nogil
    # Where to write `length` rows of `width` scores. Minus infinity rules a label out.
    cdef float* lattice(self, Py_ssize_t length) except NULL nogil
    # Fills `marginals`, and returns the log of the partition function. The scores are kept.
    cdef double run(self) noexcept nogil
    # The same, with no marginals.
    cdef double log_partition(self) noexcept nogil
    # The probability of `previous` just before a position, above 0, and of `label` at it.
    cdef double pair(self, Py_ssize_t position, int32_t previous, int32_t label) noexcept nogil
    # The transition's place among the listed ones, or -1.
    cdef Py_ssize_t place(self, int32_t previous, int32_t label) noexcept nogil

    cdef void _backward(self) noexcept nogil
    cdef void _step_forward(self, const double* before, double* out) noexcept nogil
    cdef void _step_back(self, const double* after, double total, double* out) noexcept nogil
