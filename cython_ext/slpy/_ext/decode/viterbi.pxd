from libc.stdint cimport int32_t, int64_t, uint16_t

from slpy._ext.base.buffer cimport Buffer


cdef class Viterbi:
    cdef readonly Py_ssize_t n_labels, width
    # The transitions that have a score: row p's go to labels[offsets[p] : offsets[p + 1]], which
    # ascend. The others score 0. Row n_labels is the start.
    cdef const int64_t[::1] offsets
    cdef const uint16_t[::1] labels
    # 0 or FORBIDDEN for each transition. As an argument, their column n_labels is the end.
    cdef const float[:, ::1] penalties
    cdef const float[::1] end_penalties
    cdef bint has_penalties

    # [previous, label], and [previous]: the least and the most that a step from it scores.
    cdef float[:, ::1] matrix
    cdef float[::1] row_minima, row_maxima
    cdef float[::1] zeros, padding
    cdef const unsigned char[::1] is_sparse
    cdef bint has_sparse
    cdef uint16_t[::1] sorted_rows
    cdef Buffer memory
    # [position, label]: the best path that ends there, less a constant for each position.
    cdef float* scores
    # [label]: the same for the current position, before its own score is added.
    cdef float* incoming
    # The labels from which a best step may lead: position p's start at survivor_offsets[p].
    cdef uint16_t* survivors
    cdef int64_t* survivor_offsets
    cdef int32_t* path
    cdef Py_ssize_t length

    cdef void load(self, const float* values) noexcept nogil
    # Where to write `length` rows of `width` scores, for the next search.
    cdef float* lattice(self, Py_ssize_t length) except NULL nogil
    # Leaves the best labels in `path`, and returns their score.
    cdef double search(self) noexcept nogil

    cdef Py_ssize_t _list_above(
        self, Py_ssize_t position, const float* margins, float floor
    ) noexcept nogil
    cdef void _step(
        self, const float* scores, const uint16_t* rows, Py_ssize_t count
    ) noexcept nogil
    cdef void _step_sparse(
        self, const float* scores, const uint16_t* rows, Py_ssize_t count
    ) noexcept nogil
    cdef void _trace(self, int32_t* path, Py_ssize_t position) noexcept nogil
