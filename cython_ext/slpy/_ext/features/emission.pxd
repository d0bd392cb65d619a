from libc.stdint cimport int8_t, int32_t, int64_t, uint16_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.difference cimport Difference

# A short row's weights are "cells". Each has a label; this bit marks a row's last cell.
cdef enum:
    LAST_CELL = 0x8000


cdef class Emissions:
    cdef readonly Py_ssize_t n_items, n_labels, n_weights
    # n_labels, rounded up to whole vectors.
    cdef readonly Py_ssize_t width
    cdef Py_ssize_t first_cell
    # Where the weights of rare features lie in w: the last of the full rows, and the short ones.
    cdef Py_ssize_t rare_start, rare_stop
    cdef const uint16_t[::1] cell_labels
    # [feature + 1]: where its row starts in w, or -1. The unknown feature is -1.
    cdef const int32_t[::1] address_of
    # Item i's full rows start in w at addresses[bounds[2i] : bounds[2i + 1]], and its short rows
    # at addresses[bounds[2i + 1] : bounds[2i + 2]].
    cdef int64_t[::1] bounds
    cdef int32_t[::1] addresses
    cdef float[::1] values
    cdef bint has_values
    cdef Py_ssize_t item_room, entry_room
    cdef Buffer short_rows
    # Scores that were summed beforehand: item i adds the `base_rows` rows of `base` that start at
    # base_starts[i * base_rows :].
    cdef const float[::1] base
    cdef int32_t[::1] base_starts
    cdef Py_ssize_t base_rows
    # Every item has a value for each dense feature, [item, feature], whose full row starts in w at
    # dense_rows[feature].
    cdef Py_ssize_t n_dense
    cdef const float[:, ::1] dense
    cdef const int32_t[::1] dense_rows

    # Makes room for other items, which have so many features in all.
    cdef int resize(self, Py_ssize_t n_items, Py_ssize_t n_entries) except -1
    # Fills that room. NULL offsets: each item has `per_item` features.
    cdef int set_items(
        self, const int64_t* offsets, Py_ssize_t per_item, const int32_t* features,
        const float* values,
    ) except -1 nogil
    # Writes `width` scores, of which the first n_labels count.
    cdef void score(self, Py_ssize_t item, const float* w, float* scores) noexcept nogil
    # The same, but only the scores of these labels mean anything.
    cdef void score_some(
        self, Py_ssize_t item, const float* w, const uint16_t* labels, Py_ssize_t count,
        float* scores,
    ) noexcept nogil
    cdef void _add_short_rows(self, Py_ssize_t item, const float* w, float* scores) noexcept nogil
    # Hints that these items are about to be scored, and this one's short rows next.
    # Full rows are fetched by the scoring of earlier items.
    cdef void fetch_items(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil
    cdef void fetch_rows(self, Py_ssize_t item, const float* w) noexcept nogil
    # Appends phi(item, gold) - phi(item, other).
    cdef int subtract(
        self, Py_ssize_t item, int32_t gold, int32_t other, Difference d
    ) except -1 nogil
    # Together, the same for two sets of labels, of a layout that starts at `shift` in w.
    # `signs` is [label]: 1 if it is gained, -1 if it is lost, and else 0.
    cdef int subtract_full_rows(
        self, Py_ssize_t item, const int32_t* gained, Py_ssize_t n_gained, const int32_t* lost,
        Py_ssize_t n_lost, int32_t shift, Difference d,
    ) except -1 nogil
    cdef int subtract_short_rows(
        self, Py_ssize_t item, const int8_t* signs, int32_t shift, Difference d
    ) except -1 nogil
