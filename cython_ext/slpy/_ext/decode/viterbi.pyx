"""The best labels for a chain, exactly, from a score for each label and each transition.

A step is a vector maximum over rows of the transition matrix, with no back pointers. A label's row
is skipped if even its best transition cannot match the worst transition of some other label; few
survive that test. With many labels most rows are sparse, and only their listed cells are visited.
"""

cimport cython

from slpy._ext.base.vector cimport (
    add_row, lowest_sum, max_rows, padded, places_above, range_t, store_sum
)

import numpy as np

# Finite, so that a path is still found where fixed labels leave no allowed one.
FORBIDDEN = -1e30
# In the matrix's padding, which so never wins.
cdef float LOWEST = -1e37
# A row is sparse if it lists less than this share of the labels.
cdef double SPARSE_SHARE = 1.0 / 16


@cython.final
cdef class Viterbi:
    """Finds the best path through [position, label] scores; viterbi.pxd has the arguments."""

    def __init__(self, offsets, labels, penalties=None):
        n_labels = self.n_labels = len(offsets) - 2
        self.width = padded(n_labels)
        self.offsets, self.labels = offsets, labels
        self.has_penalties = penalties is not None
        matrix = np.zeros((n_labels + 1, self.width), np.float32)
        matrix[:, n_labels:] = LOWEST
        if self.has_penalties:
            matrix[:, :n_labels] = penalties[:, :n_labels]
            self.penalties, self.end_penalties = matrix.copy(), penalties[:, n_labels].copy()
        self.matrix, self.row_maxima = matrix, np.zeros(self.width + 1, np.float32)
        self.row_minima = np.zeros(self.width + 1, np.float32)
        self.zeros = np.zeros(self.width, np.float32)
        self.padding = np.where(np.arange(self.width) < n_labels, 0, np.inf).astype(np.float32)
        is_sparse = (np.diff(offsets) < SPARSE_SHARE * n_labels) & (not self.has_penalties)
        self.is_sparse, self.has_sparse = is_sparse, is_sparse[:n_labels].any()
        self.sorted_rows = np.zeros(2 * self.width, np.uint16)
        self.memory = Buffer()

    cdef void load(self, const float* values) noexcept nogil:
        """Take the score of each listed transition."""
        cdef Py_ssize_t previous, k, start, stop, n_labels = self.n_labels
        cdef const float* penalties = &self.zeros[0]
        cdef float* row
        cdef float value
        cdef range_t bounds
        for previous in range(n_labels + 1):
            start, stop = self.offsets[previous], self.offsets[previous + 1]
            row = &self.matrix[previous, 0]
            if self.has_penalties:
                penalties = &self.penalties[previous, 0]
            if stop - start == n_labels:
                bounds = store_sum(row, n_labels, values + start, penalties)
            else:
                bounds.low = bounds.high = 0
                if self.has_penalties:
                    bounds = store_sum(row, n_labels, &self.zeros[0], penalties)
                for k in range(start, stop):
                    value = values[k] + penalties[self.labels[k]]
                    row[self.labels[k]] = value
                    bounds.low, bounds.high = min(bounds.low, value), max(bounds.high, value)
            self.row_minima[previous], self.row_maxima[previous] = bounds.low, bounds.high

    cdef float* lattice(self, Py_ssize_t length) except NULL nogil:
        cdef size_t cells = length * self.width
        cdef size_t size = 6 * cells + 4 * self.width + 12 * (length + 1)
        cdef size_t start = <size_t>self.memory.reserve(size + 64)
        self.scores = <float*>((start + 63) // 64 * 64)
        self.incoming = self.scores + cells
        self.survivor_offsets = <int64_t*>(self.incoming + self.width)
        self.path, self.length = <int32_t*>(self.survivor_offsets + length + 1), length
        self.survivors = <uint16_t*>(self.path + length)
        return self.scores

    cdef double search(self) noexcept nogil:
        cdef Py_ssize_t position, label, count, width = self.width, last = self.length - 1
        cdef const float* incoming = &self.matrix[self.n_labels, 0]
        cdef float* scores
        # The best score at a position, and one that every label at the next is sure to reach.
        cdef range_t best = range_t(0, 0)
        cdef double total = 0
        if self.has_penalties:
            for label in range(self.n_labels):
                self.scores[last * width + label] += self.end_penalties[label]
        self.survivor_offsets[0] = 0
        for position in range(self.length):
            scores = self.scores + position * width
            # Taking off the last top score keeps float32 precise in a chain of any length.
            best = add_row(scores, width, incoming, -best.high, &self.row_minima[0])
            total += best.high
            if position < last:
                count = self._list_above(position, &self.row_maxima[0], best.low)
                self._step(scores, self.survivors + self.survivor_offsets[position], count)
                incoming = self.incoming
        self._list_above(last, &self.zeros[0], best.high)
        self.path[last] = self.survivors[self.survivor_offsets[last]]
        self._trace(self.path, last)
        return total

    cdef inline Py_ssize_t _list_above(
        self, Py_ssize_t position, const float* margins, float floor
    ) noexcept nogil:
        """Note a position's survivors, and count them. There is one even if scores overflowed."""
        cdef uint16_t* rows = self.survivors + self.survivor_offsets[position]
        cdef const float* scores = self.scores + position * self.width
        cdef Py_ssize_t count = places_above(rows, self.width, scores, margins, floor)
        while count and rows[count - 1] >= self.n_labels:
            count -= 1
        if not count:
            rows[0], count = 0, 1
        self.survivor_offsets[position + 1] = self.survivor_offsets[position] + count
        return count

    cdef inline void _step(
        self, const float* scores, const uint16_t* rows, Py_ssize_t count
    ) noexcept nogil:
        """Work out `incoming` from the previous position's scores and survivors."""
        cdef Py_ssize_t k, n_sparse = 0, width = self.width
        cdef uint16_t* dense = &self.sorted_rows[0]
        cdef uint16_t* sparse = dense + width
        if self.has_sparse:
            for k in range(count):
                dense[k - n_sparse] = sparse[n_sparse] = rows[k]
                n_sparse += self.is_sparse[rows[k]]
            rows = dense
        max_rows(self.incoming, width, &self.matrix[0, 0], rows, scores, count - n_sparse, False)
        if n_sparse:
            self._step_sparse(scores, sparse, n_sparse)

    cdef void _step_sparse(
        self, const float* scores, const uint16_t* rows, Py_ssize_t count
    ) noexcept nogil:
        cdef float* incoming = self.incoming
        cdef const float* transitions
        cdef Py_ssize_t k, cell, label, row, best = 0
        # The best row goes first, and so raises the floor for the others.
        for k in range(count):
            best = k if scores[rows[k]] > scores[rows[best]] else best
        max_rows(incoming, self.width, &self.matrix[0, 0], rows + best, scores, 1, True)
        if count == 1:
            return
        cdef float floor = lowest_sum(self.width, incoming, &self.padding[0])
        for k in range(count):
            row = rows[k]
            if k == best:
                continue
            if scores[row] > floor:  # the cells that are not listed count too
                max_rows(incoming, self.width, &self.matrix[0, 0], rows + k, scores, 1, True)
                floor = lowest_sum(self.width, incoming, &self.padding[0])
            elif scores[row] + self.row_maxima[row] > floor:
                transitions = &self.matrix[row, 0]
                for cell in range(self.offsets[row], self.offsets[row + 1]):
                    label = self.labels[cell]
                    incoming[label] = max(incoming[label], scores[row] + transitions[label])

    cdef void _trace(self, int32_t* path, Py_ssize_t position) noexcept nogil:
        """Fill in the best labels before `position`. In a tie, the higher forward score wins."""
        cdef const float* scores
        cdef const int64_t* offsets = self.survivor_offsets
        cdef Py_ssize_t k, label, previous, other
        cdef float best, reached
        while position:
            label = path[position]
            position -= 1
            scores = self.scores + position * self.width
            previous = self.survivors[offsets[position]]
            best = scores[previous] + self.matrix[previous, label]
            for k in range(offsets[position] + 1, offsets[position + 1]):
                other = self.survivors[k]
                reached = scores[other] + self.matrix[other, label]
                if reached > best or (reached == best and scores[other] > scores[previous]):
                    previous, best = other, reached
            path[position] = previous

    def set_transitions(self, const float[::1] values):
        """Take the score of each listed transition; return the whole matrix, [previous, label]."""
        if values.shape[0] != self.labels.shape[0]:
            raise ValueError("the scores do not fit the transitions")
        self.load(&values[0] if values.shape[0] else NULL)
        return np.asarray(self.matrix)[:, :self.n_labels]

    def decode(self, scores):
        """For [position, label] scores: the best path, its score, and the forward scores."""
        if not len(scores):
            raise ValueError("a chain needs a position")
        cdef Py_ssize_t length = len(scores)
        lattice = np.asarray(<float[:length, :self.width]>self.lattice(length))
        lattice[:, :self.n_labels], lattice[:, self.n_labels:] = scores, 0
        total = self.search()
        return np.array(<int32_t[:length]>self.path), total, lattice[:, :self.n_labels].copy()

    def complete(self, int32_t[::1] path, Py_ssize_t position):
        """After `decode`, change the labels before `position` to the best that lead to it."""
        if not 0 <= position < min(self.length, path.shape[0]):
            raise ValueError("the position is not in the chain")
        if not 0 <= path[position] < self.n_labels:
            raise ValueError("there is no such label")
        self._trace(&path[0], position)
