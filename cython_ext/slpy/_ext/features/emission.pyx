"""The score of each label for an item (a token, a document) that is a list of features.

A frequent feature has a full row of weights, and scoring is a vector sum. A rare one has a short
row, for a few labels only. An item lists where its rows lie, so no table stands in between.
"""

cimport cython

from slpy._ext.base.difference cimport Swap, Term
from slpy._ext.base.system cimport prefetch
from slpy._ext.base.vector cimport add_more_rows, padded, sum_rows

import numpy as np


cdef inline void fetch_row(const float* row, Py_ssize_t width) noexcept nogil:
    """The first four cache lines; the CPU sees for itself that a longer row goes on."""
    prefetch(row)
    if width > 16:
        prefetch(row + 16)
    if width > 32:
        prefetch(row + 32)
        prefetch(row + 48)


@cython.final
cdef class Emissions:
    """Made by `slpy.features.layout.Layout.bind`."""

    def __init__(self, n_labels, first_cell, cell_labels, bounds, addresses, values):
        self.n_items, self.n_labels, self.width = len(bounds) // 2, n_labels, padded(n_labels)
        self.first_cell, self.n_weights = first_cell, first_cell + len(cell_labels)
        self.cell_labels, self.bounds, self.addresses = cell_labels, bounds, addresses
        self.values, self.has_values = values, values is not None

    def __reduce__(self):
        arrays = np.asarray(self.cell_labels), np.asarray(self.bounds), np.asarray(self.addresses)
        values = np.asarray(self.values) if self.has_values else None
        return Emissions, (self.n_labels, self.first_cell, *arrays, values)

    def start_from(self, base, starts):
        """For prediction: add to each item's scores the rows of `base` at its `starts`."""
        self.base, self.base_starts, self.base_rows = base, starts, starts.shape[1]

    cdef void score(self, Py_ssize_t item, const float* w, float* scores) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef const float* values = &self.values[bounds[0]] if self.has_values else NULL
        cdef const uint16_t* labels
        cdef const float* cells
        cdef float value
        cdef Py_ssize_t k
        sum_rows(scores, self.width, w, addresses + bounds[0], values, bounds[1] - bounds[0])
        if self.base_rows:
            add_more_rows(
                scores, self.width, &self.base[0], &self.base_starts[item, 0], self.base_rows
            )
        for k in range(bounds[1], bounds[2]):
            cells, labels = w + addresses[k], &self.cell_labels[addresses[k] - self.first_cell]
            value = values[k - bounds[0]] if values else 1
            while labels[0] < LAST_CELL:
                scores[labels[0]] += value * cells[0]
                labels, cells = labels + 1, cells + 1
            scores[labels[0] - LAST_CELL] += value * cells[0]

    cdef void fetch_items(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef const int32_t* address = &self.addresses[0] + self.bounds[2 * start]
        cdef const int32_t* end = &self.addresses[0] + self.bounds[2 * stop]
        while address < end:
            prefetch(address)
            address += 16
        prefetch(end - 1)

    cdef void fetch_rows(self, Py_ssize_t item, const float* w) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef Py_ssize_t k
        for k in range(self.base_rows):
            fetch_row(&self.base[self.base_starts[item, k]], self.width)
        for k in range(bounds[0], bounds[1]):
            fetch_row(w + addresses[k], self.width)
        for k in range(bounds[1], bounds[2]):
            prefetch(w + addresses[k])
            prefetch(&self.cell_labels[addresses[k] - self.first_cell])

    cdef int subtract(
        self, Py_ssize_t item, int32_t gold, int32_t other, Difference d
    ) except -1 nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef const float* values = &self.values[0] if self.has_values else NULL
        cdef const float* full_values = values + bounds[0] if values else NULL
        d.add_swap(Swap(addresses + bounds[0], full_values, bounds[1] - bounds[0], gold, other))
        cdef Term* start = d.room_for(2 * (bounds[2] - bounds[1]) + 1)
        cdef Term* term = start
        cdef const uint16_t* labels
        cdef int32_t index, label
        cdef float value
        cdef Py_ssize_t k
        # Writing every term and advancing past the wanted ones leaves no branch to mispredict.
        for k in range(bounds[1], bounds[2]):
            index, value = addresses[k], values[k] if values else 1
            labels = &self.cell_labels[addresses[k] - self.first_cell]
            while True:
                label = labels[0] & (LAST_CELL - 1)
                term[0] = Term(index, value if label == gold else -value)
                term += (label == gold) != (label == other)
                if labels[0] >= LAST_CELL:
                    break
                labels, index = labels + 1, index + 1
        d.size += term - start
        return 0

    def scores(self, const float[::1] w, Py_ssize_t start, Py_ssize_t stop):
        """[item, label] for a range of items."""
        if w.shape[0] < max(self.n_weights, 1) or not 0 <= start <= stop <= self.n_items:
            raise ValueError("the weights or the items do not fit")
        result = np.empty((stop - start, self.width), np.float32)
        cdef float[:, ::1] rows = result
        cdef Py_ssize_t item
        with nogil:
            for item in range(start, stop):
                self.score(item, &w[0], &rows[item - start, 0])
        return result[:, :self.n_labels]
