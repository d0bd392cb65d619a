"""A chain's partition function and marginals, from a score for each label and each transition.

It multiplies potentials, exp(score), and divides each position's row by its sum (Rabiner 1989), so
a step is a product of a vector and a matrix, and no length overflows. A score counts as at most
DEEPEST nats below the best of its kind. That makes a forbidden transition all but impossible,
yet leaves a path where fixed labels allow no other, as in Viterbi.

With many labels most rows are sparse: one potential for all, and corrections for the listed cells.
"""

cimport cython
from libc.math cimport INFINITY, exp, log

from slpy._ext.base.potentials cimport DEEPEST, dot_rows, exponentiate, mix_rows, multiply_rows
from slpy._ext.base.vector cimport padded, row_max

import numpy as np

# A row is sparse if it lists less than this share of the labels.
cdef double SPARSE_SHARE = 1.0 / 8
# A sparse row's corrections are subtracted, which is only exact for potentials of at least this
# share of an unlisted one. Smaller ones are raised to it.
cdef double SMALLEST_CELL = 1e-12


@cython.final
cdef class ForwardBackward:
    """The probabilities of a chain's labels. It takes the arguments of a Viterbi.

    A labelling's probability is proportional to exp(scale * its score). Threads need one each.
    """

    def __init__(self, offsets, labels, penalties=None):
        n_labels = self.n_labels = len(offsets) - 2
        self.offsets, self.labels, self.width = offsets, labels, padded(n_labels)
        is_full = (np.diff(offsets) >= SPARSE_SHARE * n_labels) | (penalties is not None)
        is_full[n_labels] = True
        self.full_rows = np.flatnonzero(is_full[:n_labels]).astype(np.uint16)
        self.sparse_rows = np.flatnonzero(~is_full).astype(np.uint16)
        self.row_of = np.where(is_full, np.cumsum(is_full) - 1, -1).astype(np.int32)
        rows = np.full((is_full.sum(), self.width), -np.inf, np.float32)
        rows[:, :n_labels] = 0 if penalties is None else penalties[:, :n_labels]
        self.penalties, self.row_scores, self.matrix = rows, rows.copy(), np.zeros(rows.shape)
        n_cells = 0 if is_full.all() else padded(len(labels) + 1)
        self.cell_scores, self.cells = np.zeros(n_cells, np.float32), np.zeros(n_cells)
        ones = (np.arange(self.width) < n_labels).astype(np.float64)
        ends = ones.copy()
        if penalties is not None:
            ends[:n_labels] = np.exp(np.maximum(penalties[:n_labels, -1], -DEEPEST), dtype="d")
        self.ones, self.ends, self.memory = ones, ends, Buffer()
        self.set_transitions(np.zeros(len(labels), np.float32))

    cdef void load(self, const float* values, double scale) noexcept nogil:
        """Take the score of each listed transition."""
        cdef Py_ssize_t previous, k, start, stop, size = self.matrix.shape[0] * self.width
        cdef const float* penalties
        cdef float* row
        for previous in range(self.n_labels + 1):
            start, stop = self.offsets[previous], self.offsets[previous + 1]
            if self.row_of[previous] < 0:
                for k in range(start, stop):
                    self.cell_scores[k] = values[k]
                continue
            row = &self.row_scores[self.row_of[previous], 0]
            penalties = &self.penalties[self.row_of[previous], 0]
            if stop - start == self.n_labels:
                for k in range(stop - start):
                    row[k] = values[start + k] + penalties[k]
            else:
                for k in range(start, stop):
                    row[self.labels[k]] = values[k] + penalties[self.labels[k]]
        self.scale, self.top = scale, row_max(&self.row_scores[0, 0], size)
        if self.cells.shape[0]:
            self.top = max(self.top, row_max(&self.cell_scores[0], self.cells.shape[0]))
            self.unlisted = exp(max(-scale * self.top, -DEEPEST))
            exponentiate(&self.cells[0], self.cells.shape[0], &self.cell_scores[0], self.top, scale)
            for k in range(self.cells.shape[0]):
                self.cells[k] = max(self.cells[k], SMALLEST_CELL * self.unlisted)
        exponentiate(&self.matrix[0, 0], size, &self.row_scores[0, 0], self.top, scale)

    cdef float* lattice(self, Py_ssize_t length) except NULL nogil:
        cdef size_t cells = length * self.width
        cdef size_t start = <size_t>self.memory.reserve(28 * cells + 8 * length + 64)
        self.forward, self.length = <double*>((start + 63) // 64 * 64), length
        self.backward, self.marginals = self.forward + cells, self.forward + 2 * cells
        self.scores = <float*>(self.marginals + cells)
        self.sums = <double*>(self.scores + cells)
        return self.scores

    cdef double run(self) noexcept nogil:
        cdef double log_partition = self.log_partition()
        if self.length:
            self._backward()
        return log_partition

    cdef double log_partition(self) noexcept nogil:
        """It leaves each position's own potentials in `backward`."""
        if not self.length:
            return 0
        cdef Py_ssize_t position, label, width = self.width
        cdef const double* incoming = &self.matrix[self.row_of[self.n_labels], 0]
        cdef float* scores = self.scores
        cdef double* forward = self.forward
        cdef double* own = self.backward
        cdef double best, total = 0
        for position in range(self.length):
            for label in range(self.n_labels, width):
                scores[label] = -INFINITY
            best = row_max(scores, width)
            exponentiate(own, width, scores, best, self.scale)
            if position:
                self._step_forward(forward - width, forward)
                incoming = forward
            self.sums[position] = multiply_rows(forward, width, incoming, own, 1)
            multiply_rows(forward, width, forward, &self.ones[0], 1 / self.sums[position])
            total += self.scale * (best + self.top) + log(self.sums[position])
            scores, forward, own = scores + width, forward + width, own + width
        # Only the sum is wanted here, and the marginals are not yet filled.
        return total + log(multiply_rows(self.marginals, width, forward - width, &self.ends[0], 1))

    cdef void _backward(self) noexcept nogil:
        cdef Py_ssize_t position, width = self.width, last = self.length - 1
        cdef double* forward = self.forward + last * width
        cdef double* backward = self.backward + last * width
        # A row of the marginals first holds the weight of what follows each label.
        cdef double* row = self.marginals + last * width
        cdef double total = multiply_rows(row, width, forward, &self.ends[0], 1)
        multiply_rows(row, width, &self.ends[0], &self.ones[0], 1 / total)
        for position in range(last, -1, -1):
            if position < last:
                self._step_back(backward + width, total, row)
            total = multiply_rows(backward, width, backward, row, 1 / self.sums[position])
            multiply_rows(row, width, row, forward, 1)
            forward, backward, row = forward - width, backward - width, row - width

    cdef void _step_forward(self, const double* before, double* out) noexcept nogil:
        cdef Py_ssize_t k, cell, previous, n_full = self.full_rows.shape[0]
        cdef const uint16_t* rows = &self.full_rows[0] if n_full else NULL
        cdef double share = 0, unlisted = self.unlisted
        for k in range(self.sparse_rows.shape[0]):
            share += before[self.sparse_rows[k]]
        mix_rows(out, self.width, share * unlisted, &self.matrix[0, 0], rows, before, n_full)
        for k in range(self.sparse_rows.shape[0]):
            previous = self.sparse_rows[k]
            share = before[previous]
            for cell in range(self.offsets[previous], self.offsets[previous + 1]):
                out[self.labels[cell]] += share * (self.cells[cell] - unlisted)

    cdef void _step_back(self, const double* after, double total, double* out) noexcept nogil:
        """`total` is the sum of `after`."""
        cdef Py_ssize_t k, cell, previous, n_full = self.full_rows.shape[0]
        cdef double reached, unlisted = self.unlisted
        if n_full:
            dot_rows(out, self.width, &self.matrix[0, 0], &self.full_rows[0], after, n_full)
        for k in range(self.sparse_rows.shape[0]):
            previous, reached = self.sparse_rows[k], total * unlisted
            for cell in range(self.offsets[previous], self.offsets[previous + 1]):
                reached += (self.cells[cell] - unlisted) * after[self.labels[cell]]
            out[previous] = reached
        for k in range(self.n_labels, self.width):
            out[k] = 0

    cdef Py_ssize_t place(self, int32_t previous, int32_t label) noexcept nogil:
        cdef Py_ssize_t cell = self.offsets[previous], stop = self.offsets[previous + 1]
        if stop - cell == self.n_labels:
            return cell + label
        while cell < stop and self.labels[cell] < label:
            cell += 1
        return cell if cell < stop and self.labels[cell] == label else -1

    cdef double pair(self, Py_ssize_t position, int32_t previous, int32_t label) noexcept nogil:
        cdef Py_ssize_t cell, at = position * self.width
        cdef double potential
        if self.row_of[previous] >= 0:
            potential = self.matrix[self.row_of[previous], label]
        else:
            cell = self.place(previous, label)
            potential = self.unlisted if cell < 0 else self.cells[cell]
        return self.forward[at - self.width + previous] * potential * self.backward[at + label]

    def set_transitions(self, const float[::1] values, double scale=1):
        """Take the listed transitions' scores, and the factor for all scores."""
        if values.shape[0] != self.labels.shape[0] or not scale > 0:
            raise ValueError("the scores do not fit the transitions")
        self.load(&values[0] if values.shape[0] else NULL, scale)

    def infer(self, const float[:, :] scores):
        """The log of the partition function and [position, label] marginals, for such scores."""
        cdef Py_ssize_t position, label, length = scores.shape[0], n_labels = self.n_labels
        if scores.shape[1] != n_labels:
            raise ValueError("the scores do not fit the labels")
        result = np.empty((length, n_labels))
        cdef double[:, ::1] marginals = result
        cdef double log_partition
        with nogil:
            self.lattice(length)
            for position in range(length):
                for label in range(n_labels):
                    self.scores[position * self.width + label] = scores[position, label]
            log_partition = self.run()
            for position in range(length):
                for label in range(n_labels):
                    marginals[position, label] = self.marginals[position * self.width + label]
        return log_partition, result

    def pairs(self, Py_ssize_t position):
        """After `infer`: [previous, label], the probabilities of the step into a position."""
        if not 0 < position < self.length:
            raise ValueError("no step leads to this position")
        cdef int32_t previous, label
        return np.array([
            [self.pair(position, previous, label) for label in range(self.n_labels)]
            for previous in range(self.n_labels)
        ])
