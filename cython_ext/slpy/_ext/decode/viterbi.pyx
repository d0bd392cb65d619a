"""The best labels for a chain, exactly, from a score for each label and each transition.

A step is a vector maximum over rows of the transition matrix, with no back pointers. The best
predecessor goes first; another is skipped if even its best transition cannot beat the worst
result so far. With many labels most rows are sparse, and only their listed cells are visited.
"""

cimport cython
from libc.string cimport memcpy

from slpy._ext.base.vector cimport add_rows, lowest_sum, max_rows, padded, places_above

import numpy as np

# Finite, so that a path is still found where fixed labels leave no allowed one.
FORBIDDEN = -1e30
# In the matrix's padding, which so never wins.
cdef float LOWEST = -1e37
# A row is sparse if it lists less than this share of the labels.
cdef double SPARSE_SHARE = 1.0 / 16


@cython.final
cdef class Viterbi:
    """viterbi.pxd describes the arguments."""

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
        self.zeros = np.zeros(self.width, np.float32)
        self.padding = np.where(np.arange(self.width) < n_labels, 0, np.inf).astype(np.float32)
        is_sparse = (np.diff(offsets) < SPARSE_SHARE * n_labels) & (not self.has_penalties)
        self.is_sparse, self.has_sparse = is_sparse, is_sparse[:n_labels].any()
        self.survivors = np.zeros(2 * self.width, np.uint16)
        self.memory = Buffer()

    cdef void load(self, const float* values) noexcept nogil:
        """Take the score of each listed transition."""
        cdef Py_ssize_t previous, k, start, stop, n_labels = self.n_labels
        cdef const float* penalties = &self.zeros[0]
        cdef float* row
        cdef float highest
        for previous in range(n_labels + 1):
            start, stop = self.offsets[previous], self.offsets[previous + 1]
            if stop - start == n_labels:
                memcpy(&self.matrix[previous, 0], values + start, n_labels * sizeof(float))
                continue
            row, highest = &self.matrix[previous, 0], 0
            for k in range(start, stop):
                row[self.labels[k]] = values[k]
                highest = max(highest, row[self.labels[k]])
            self.row_maxima[previous] = highest
        for previous in range(n_labels + 1):
            if not self.is_sparse[previous]:
                row = &self.matrix[previous, 0]
                if self.has_penalties:
                    penalties = &self.penalties[previous, 0]
                self.row_maxima[previous] = add_rows(row, self.width, row, penalties, 0)

    cdef float* lattice(self, Py_ssize_t length) except NULL nogil:
        cdef size_t cells = length * self.width
        cdef size_t start = <size_t>self.memory.reserve(4 * (2 * cells + 2 * length) + 64)
        self.scores = <float*>((start + 63) // 64 * 64)
        self.incoming = self.scores + cells
        self.leaders = <int32_t*>(self.incoming + cells)
        self.path, self.length = self.leaders + length, length
        return self.scores

    cdef double search(self) noexcept nogil:
        cdef Py_ssize_t position, label, count, width = self.width
        cdef uint16_t* found = &self.survivors[0]
        cdef float* scores
        cdef float top = 0
        cdef double total = 0
        memcpy(self.incoming, &self.matrix[self.n_labels, 0], width * sizeof(float))
        if self.has_penalties:
            for label in range(self.n_labels):
                self.scores[(self.length - 1) * width + label] += self.end_penalties[label]
        for position in range(self.length):
            scores = self.scores + position * width
            if position:
                self._step(position)
            # Taking off the last top score keeps float32 precise in a chain of any length.
            top = add_rows(scores, width, self.incoming + position * width, scores, -top)
            count = places_above(found, width, scores, &self.zeros[0], top)
            self.leaders[position] = found[0] if count and found[0] < self.n_labels else 0
            total += top
        self.path[self.length - 1] = self.leaders[self.length - 1]
        self._trace(self.path, self.length - 1)
        return total

    cdef void _step(self, Py_ssize_t position) noexcept nogil:
        cdef Py_ssize_t k, count, n_sparse = 0, width = self.width
        cdef const float* scores = self.scores + (position - 1) * width
        cdef float* incoming = self.incoming + position * width
        cdef uint16_t* rows = &self.survivors[0]
        cdef uint16_t row = self.leaders[position - 1]
        add_rows(incoming, width, &self.matrix[row, 0], &self.zeros[0], scores[row])
        cdef float floor = lowest_sum(width, incoming, &self.padding[0])
        count = places_above(rows, width, scores, &self.row_maxima[0], floor)
        while count and rows[count - 1] >= self.n_labels:  # only if the scores overflowed
            count -= 1
        if self.has_sparse:
            for k in range(count):
                row = rows[k]
                rows[k - n_sparse] = rows[width + n_sparse] = row
                n_sparse += self.is_sparse[row]
        max_rows(incoming, width, &self.matrix[0, 0], rows, scores, count - n_sparse)
        if n_sparse:
            self._step_sparse(scores, incoming, rows + width, n_sparse)

    cdef void _step_sparse(
        self, const float* scores, float* incoming, const uint16_t* rows, Py_ssize_t count
    ) noexcept nogil:
        cdef float floor = lowest_sum(self.width, incoming, &self.padding[0])
        cdef const float* transitions
        cdef Py_ssize_t k, cell, label, row
        for k in range(count):
            row = rows[k]
            if scores[row] > floor:  # the cells that are not listed count too
                max_rows(incoming, self.width, &self.matrix[0, 0], rows + k, scores, 1)
                floor = lowest_sum(self.width, incoming, &self.padding[0])
            elif scores[row] + self.row_maxima[row] > floor:
                transitions = &self.matrix[row, 0]
                for cell in range(self.offsets[row], self.offsets[row + 1]):
                    label = self.labels[cell]
                    incoming[label] = max(incoming[label], scores[row] + transitions[label])

    cdef void _trace(self, int32_t* path, Py_ssize_t position) noexcept nogil:
        """Fill in the best labels before `position`."""
        cdef const float* scores
        cdef Py_ssize_t label, previous, other
        cdef float best, reached
        while position:
            label, previous = path[position], self.leaders[position - 1]
            scores = self.scores + (position - 1) * self.width
            best = scores[previous] + self.matrix[previous, label]
            reached, other = self.incoming[position * self.width + label], 0
            while best < reached and other < self.n_labels:
                if scores[other] + self.matrix[other, label] > best:
                    previous, best = other, scores[other] + self.matrix[other, label]
                other += 1
            position -= 1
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
