"""The score of each label for an item (a token, a document) that is a list of features.

A frequent feature has a full row of weights, and scoring is a vector sum. The rarest have short
rows, for a few labels only. An item lists where its rows lie, so no table stands in between.
Dense features have full rows too, and every item has them all.
"""

cimport cython

from slpy._ext.base.difference cimport Swap, Term
from slpy._ext.base.system cimport prefetch
from slpy._ext.base.vector cimport ROWS_AHEAD, add_rows, padded, stream_rows

import numpy as np


cdef enum:
    AHEAD = 64
    # Room for so many entries is kept from one set of items to the next.
    KEPT_ENTRIES = 1 << 20


cdef inline void fetch_row(const float* row, Py_ssize_t width) noexcept nogil:
    """The first four cache lines; the CPU sees for itself that a longer row goes on."""
    prefetch(row)
    if width > 16:
        prefetch(row + 16)
    if width > 32:
        prefetch(row + 32)
        prefetch(row + 48)


cdef inline int subtract_rows(
    const int32_t* rows, const float* values, Py_ssize_t count, const int32_t* gained,
    Py_ssize_t n_gained, const int32_t* lost, Py_ssize_t n_lost, int32_t shift, Difference d,
) except -1 nogil:
    cdef Py_ssize_t k, row, n_pairs = min(n_gained, n_lost)
    cdef const int32_t* unpaired = gained if n_gained > n_lost else lost
    cdef float sign = 1 if n_gained > n_lost else -1
    cdef Term* terms
    if not count:
        return 0
    for k in range(n_pairs):
        d.add_swap(Swap(rows, values, count, shift + gained[k], shift + lost[k]))
    for k in range(n_pairs, max(n_gained, n_lost)):
        terms = d.room_for(count)
        for row in range(count):
            terms[row].index = rows[row] + shift + unpaired[k]
            terms[row].value = sign * values[row] if values else sign
        d.size += count
    return 0


@cython.final
cdef class Emissions:
    """Some items, ready to be scored under any weights of one layout; see `Layout.bind`."""

    def __init__(self, n_labels, rare_start, first_cell, cell_labels, address_of, n_dense):
        self.n_labels, self.width = n_labels, padded(n_labels)
        self.first_cell, self.n_weights = first_cell, first_cell + len(cell_labels)
        self.rare_start, self.rare_stop = rare_start, self.n_weights
        self.cell_labels, self.address_of, self.short_rows = cell_labels, address_of, Buffer()
        if n_dense:
            self.n_weights = (self.n_weights + 15) // 16 * 16  # so that they start on a cache line
        self.dense_rows = (self.n_weights + self.width * np.arange(n_dense)).astype(np.int32)
        self.n_weights += self.width * n_dense

    def __reduce__(self):
        cell_labels, n_dense = np.asarray(self.cell_labels), self.dense_rows.shape[0]
        layout = self.n_labels, self.rare_start, self.first_cell, cell_labels, None, n_dense
        bounds = np.asarray(self.bounds)[:2 * self.n_items + 1]
        values = np.asarray(self.values) if self.has_values else None
        dense = np.asarray(self.dense) if self.n_dense else None
        return Emissions, layout, (bounds, np.asarray(self.addresses), values, dense)

    def __setstate__(self, state):
        self.bounds, self.addresses, self.values, dense = state
        self.n_items, self.has_values = self.bounds.shape[0] // 2, state[2] is not None
        self.bind_dense(dense)

    def bind(
        self, const int64_t[::1] offsets, const int32_t[::1] features, const float[::1] values
    ):
        """Take the items of `slpy.features.weights.Items`."""
        cdef Py_ssize_t size = features.shape[0]
        self.has_values, self.entry_room = values is not None, 0
        self.resize(offsets.shape[0] - 1, size)
        with nogil:
            self.set_items(
                &offsets[0],
                0,
                &features[0] if size else NULL,
                &values[0] if size and self.has_values else NULL,
            )

    def bind_dense(self, const float[:, ::1] dense):
        """After the items: [item, dense feature]. A layout with no such features ignores them."""
        cdef Py_ssize_t n_dense = self.dense_rows.shape[0]
        if not n_dense:
            return
        if dense is None or dense.shape[0] != self.n_items or dense.shape[1] != n_dense:
            raise ValueError("the dense features do not fit")
        self.dense, self.n_dense = dense, n_dense

    cdef int resize(self, Py_ssize_t n_items, Py_ssize_t n_entries) except -1:
        cdef bint fits = n_items < self.item_room and n_entries < self.entry_room
        if not fits or self.entry_room > 4 * n_entries + KEPT_ENTRIES:
            self.item_room = self.entry_room = 0  # until all the arrays are there
            self.bounds = np.zeros(2 * n_items + 1, np.int64)
            self.addresses = np.zeros(n_entries + ROWS_AHEAD, np.int32)
            if self.has_values:
                self.values = np.empty(n_entries + 1, np.float32)
            if self.base_rows:
                self.base_starts = np.zeros(n_items * self.base_rows + ROWS_AHEAD, np.int32)
            self.item_room, self.entry_room = n_items + 1, n_entries + 1
        self.n_items, self.n_dense = n_items, 0
        return 0

    cdef int set_items(
        self, const int64_t* offsets, Py_ssize_t per_item, const int32_t* features,
        const float* values,
    ) except -1 nogil:
        cdef const int32_t* address_of = &self.address_of[0] + 1
        cdef int32_t* addresses = &self.addresses[0]
        cdef float* moved = &self.values[0] if values else NULL
        cdef Py_ssize_t last = (offsets[self.n_items] if offsets else self.n_items * per_item) - 1
        cdef Py_ssize_t item, start, stop, k, n_short, size = 0, room = -1
        cdef int32_t address, first_cell = self.first_cell
        cdef Term* postponed = NULL
        for item in range(self.n_items):
            start = offsets[item] if offsets else item * per_item
            stop = offsets[item + 1] if offsets else start + per_item
            if stop - start > room:
                room = stop - start
                postponed = <Term*>self.short_rows.reserve(room * sizeof(Term))
            n_short = 0
            for k in range(start, stop):
                prefetch(address_of + features[min(k + AHEAD, last)])
                address = address_of[features[k]]
                addresses[size] = postponed[n_short].index = address
                if values:
                    moved[size] = postponed[n_short].value = values[k]
                size += (address >= 0) & (address < first_cell)
                n_short += address >= first_cell
            self.bounds[2 * item + 1] = size
            for k in range(n_short):
                addresses[size] = postponed[k].index
                if values:
                    moved[size] = postponed[k].value
                size += 1
            self.bounds[2 * item + 2] = size
        return 0

    cdef void score(self, Py_ssize_t item, const float* w, float* scores) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef const float* values = &self.values[bounds[0]] if self.has_values else NULL
        cdef Py_ssize_t k, n_base = self.base_rows
        cdef const float* base = &self.base[0] if n_base else w
        cdef const int32_t* base_starts = &self.base_starts[item * n_base] if n_base else NULL
        stream_rows(
            scores, self.width, w, addresses + bounds[0], values, bounds[1] - bounds[0],
            base, base_starts, n_base,
        )
        for k in range(bounds[1], bounds[2]):  # short rows take their turn to fetch a later one
            fetch_row(w + addresses[k + ROWS_AHEAD], self.width)
        if self.n_dense:
            add_rows(scores, self.width, w, &self.dense_rows[0], &self.dense[item, 0], self.n_dense)
        self._add_short_rows(item, w, scores)

    cdef void score_some(
        self, Py_ssize_t item, const float* w, const uint16_t* labels, Py_ssize_t count,
        float* scores,
    ) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef const float* values = &self.values[0] if self.has_values else NULL
        cdef const float* column
        cdef Py_ssize_t wanted, k
        cdef float total
        for wanted in range(count):
            column, total = w + labels[wanted], 0
            for k in range(bounds[0], bounds[1]):
                total += column[addresses[k]] * values[k] if values else column[addresses[k]]
            for k in range(item * self.base_rows, (item + 1) * self.base_rows):
                total += self.base[self.base_starts[k] + labels[wanted]]
            for k in range(self.n_dense):
                total += column[self.dense_rows[k]] * self.dense[item, k]
            scores[labels[wanted]] = total
        self._add_short_rows(item, w, scores)

    cdef inline void _add_short_rows(
        self, Py_ssize_t item, const float* w, float* scores
    ) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[2 * item]
        cdef const int32_t* addresses = &self.addresses[0]
        cdef const float* values = &self.values[bounds[0]] if self.has_values else NULL
        cdef const uint16_t* labels
        cdef const float* cells
        cdef float value
        cdef Py_ssize_t k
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
        if self.n_dense:
            d.add_swap(Swap(&self.dense_rows[0], &self.dense[item, 0], self.n_dense, gold, other))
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

    cdef int subtract_full_rows(
        self, Py_ssize_t item, const int32_t* gained, Py_ssize_t n_gained, const int32_t* lost,
        Py_ssize_t n_lost, int32_t shift, Difference d,
    ) except -1 nogil:
        cdef Py_ssize_t start = self.bounds[2 * item], count = self.bounds[2 * item + 1] - start
        cdef const int32_t* rows = &self.addresses[0] + start
        cdef const float* values = &self.values[0] + start if self.has_values else NULL
        subtract_rows(rows, values, count, gained, n_gained, lost, n_lost, shift, d)
        if self.n_dense:
            rows, values = &self.dense_rows[0], &self.dense[item, 0]
            subtract_rows(rows, values, self.n_dense, gained, n_gained, lost, n_lost, shift, d)
        return 0

    cdef int subtract_short_rows(
        self, Py_ssize_t item, const int8_t* signs, int32_t shift, Difference d
    ) except -1 nogil:
        cdef const uint16_t* labels
        cdef Term* terms
        cdef Py_ssize_t k, size
        cdef int32_t index
        cdef int8_t sign
        cdef float value
        for k in range(self.bounds[2 * item + 1], self.bounds[2 * item + 2]):
            index, value = self.addresses[k], self.values[k] if self.has_values else 1
            labels = &self.cell_labels[index - self.first_cell]
            terms, size = d.room_for(self.n_labels + 1), 0
            while True:
                sign = signs[labels[0] & (LAST_CELL - 1)]
                terms[size] = Term(index + shift, sign * value)
                size += sign != 0
                if labels[0] >= LAST_CELL:
                    break
                labels, index = labels + 1, index + 1
            d.size += size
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
