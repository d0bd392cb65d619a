"""Each arc's probability, where a tree's is proportional to exp of the sum of its arcs' scores.

An arc's marginal is the derivative of log Z by its score. So both algorithms work out Z, and then
run their steps backwards. Scores and marginals are [dependent, head], of shape (n + 1, n + 1).
"""

from libc.math cimport INFINITY, exp, log

from slpy._ext.decode.tree_decoder cimport allow_interrupt

import numpy as np

# Beside its word's best arc, none weighs less than exp of this, so that no pivot is 0.
cdef double FAINTEST = -230
# A term this far below the largest is lost in a sum of doubles.
cdef double NEGLIGIBLE = -40


def spanning_marginals(const double[:, ::1] scores, bint single_root):
    """log Z and the marginals over all trees, by the matrix-tree theorem (Koo et al. 2007).

    The Laplacian's determinant is found by eliminating one word at a time, with each pivot summed
    afresh (Grassmann, Taksar and Heyman 1985). Nothing is subtracted, so however sharp the scores,
    nothing cancels. For a single root, arcs from the root count only in the last pivot.
    """
    cdef int n = checked_length(scores), word, head
    cdef double[:, ::1] weights = np.zeros((n + 1, n + 1))
    cdef double[::1] pivots = np.zeros(n + 1), through = np.zeros(n + 1)
    marginals = np.zeros((n + 1, n + 1))
    cdef double[:, ::1] slopes = marginals, reduced
    cdef double log_z = 0
    with nogil:
        for word in range(1, n + 1):
            log_z += exponentiate(&scores[word, 0], word, n, &weights[word, 0])
    reduced = weights.copy()
    with nogil:
        for word in range(n, 0, -1):
            allow_interrupt(n)
            pivots[word] = eliminate(reduced, word, single_root and word > 1)
            log_z += log(pivots[word])
        for word in range(1, n + 1):
            allow_interrupt(n)
            restore(reduced, word, single_root and word > 1, pivots[word], slopes, &through[0])
        for word in range(1, n + 1):
            for head in range(n + 1):
                slopes[word, head] = min(max(slopes[word, head] * weights[word, head], 0), 1)
    return log_z, marginals


cdef int checked_length(const double[:, ::1] scores) except -1:
    if not 2 <= scores.shape[0] == scores.shape[1]:
        raise ValueError("the scores must be square, for the root and at least one word")
    return scores.shape[0] - 1


cdef double exponentiate(const double* scores, int word, int n, double* weights) noexcept nogil:
    """Set one word's weights, relative to its best score, and return that score."""
    cdef double top = -INFINITY
    cdef int head
    for head in range(n + 1):
        if head != word:
            top = max(top, scores[head])
    for head in range(n + 1):
        if head != word:
            weights[head] = exp(max(scores[head] - top, FAINTEST))
    return top


cdef double eliminate(double[:, ::1] weights, int word, int first_head) noexcept nogil:
    """Share the arcs from the last word left among that word's own heads. Return the pivot."""
    cdef const double* row = &weights[word, 0]
    cdef double pivot = 0, share
    cdef int child, head
    for head in range(first_head, word):
        pivot += row[head]
    for child in range(1, word):
        share = weights[child, word] / pivot
        for head in range(word):
            weights[child, head] += share * row[head]
    return pivot


cdef void restore(
    double[:, ::1] weights, int word, int first_head, double pivot, double[:, ::1] slopes,
    double* through,
) noexcept nogil:
    """`eliminate` backwards: extend the derivatives of log Z by the weights to one more word."""
    cdef const double* row = &weights[word, 0]
    cdef double total, share, rest = 1
    cdef int child, head
    for head in range(word):
        through[head] = 0
    for child in range(1, word):
        total, share = 0, weights[child, word]
        for head in range(word):
            total += slopes[child, head] * row[head]
            through[head] += share * slopes[child, head]
        slopes[child, word] = total / pivot
        rest -= share * slopes[child, word]
    for head in range(word):
        slopes[word, head] = (through[head] + (rest if head >= first_head else 0)) / pivot


def projective_marginals(const double[:, ::1] scores, bint single_root):
    """log Z and the marginals over projective trees: inside-outside on Eisner's chart.

    log Z is -inf if the scores rule out every such tree.
    """
    cdef int n = checked_length(scores), left, right
    cdef Chart chart = Chart(n, single_root)
    with nogil:
        for right in range(1, n + 1):
            allow_interrupt(n)
            for left in range(right - 1, -1, -1):
                chart.fill(scores, left, right)
        chart.tables[COMPLETE + SHARES, 0, n] = 1
        for right in range(n, 0, -1):
            allow_interrupt(n)
            for left in range(right):
                chart.share_out(left, right)
    return chart.tables[COMPLETE, 0, n], np.asarray(chart.tables[INCOMPLETE + SHARES]).T.clip(0, 1)


cdef enum:
    # As in eisner.pyx, but sums of trees, as logarithms. SHARES tables on are their probabilities.
    COMPLETE, TRANSPOSED, INCOMPLETE, SHARES


cdef class Chart:
    cdef double[:, :, ::1] tables
    cdef bint single_root
    # From a cell to its probability.
    cdef Py_ssize_t stride

    def __init__(self, int n, bint single_root):
        self.tables, self.single_root = np.zeros((2 * SHARES, n + 1, n + 1)), single_root
        self.stride = <Py_ssize_t>SHARES * (n + 1) * (n + 1)

    cdef inline double* at(self, int table, int row, int column) noexcept nogil:
        return &self.tables[table, row, column]

    cdef inline int count_splits(self, int left, int right) noexcept nogil:
        return 1 if left == 0 and self.single_root else right - left

    cdef void fill(self, const double[:, ::1] scores, int left, int right) noexcept nogil:
        cdef double inside = log_sum(
            self.at(COMPLETE, left, left), self.at(COMPLETE, right, left + 1),
            self.count_splits(left, right),
        )
        self.tables[INCOMPLETE, left, right] = inside + scores[right, left]
        self.fill_half(left, right)
        if left:
            self.tables[INCOMPLETE, right, left] = inside + scores[left, right]
            self.fill_half(right, left)

    cdef void fill_half(self, int head, int end) noexcept nogil:
        cdef int first = min(head + 1, end), count = max(end - head, head - end)
        self.tables[COMPLETE, head, end] = self.tables[TRANSPOSED, end, head] = log_sum(
            self.at(INCOMPLETE, head, first), self.at(TRANSPOSED, end, first), count
        )

    cdef void share_out(self, int left, int right) noexcept nogil:
        """Pass a span's probabilities on to the smaller spans that it may be made of."""
        self.share_half(left, right)
        if left:
            self.share_half(right, left)
        self.spread(
            self.tables[INCOMPLETE + SHARES, left, right]
            + self.tables[INCOMPLETE + SHARES, right, left],
            self.at(COMPLETE, left, left), self.at(COMPLETE, right, left + 1),
            self.count_splits(left, right),
        )

    cdef void share_half(self, int head, int end) noexcept nogil:
        cdef int first = min(head + 1, end), count = max(end - head, head - end)
        self.spread(
            self.tables[COMPLETE + SHARES, head, end] + self.tables[TRANSPOSED + SHARES, end, head],
            self.at(INCOMPLETE, head, first), self.at(TRANSPOSED, end, first), count,
        )

    cdef void spread(self, double share, double* a, double* b, int count) noexcept nogil:
        if share < 1e-18:
            return
        cdef double part, total = log_sum(a, b, count)
        cdef int k
        for k in range(count):
            if a[k] + b[k] - total > NEGLIGIBLE:
                part = share * exp(a[k] + b[k] - total)
                a[k + self.stride] += part
                b[k + self.stride] += part


cdef inline double log_sum(const double* a, const double* b, int count) noexcept nogil:
    cdef double top = -INFINITY, total = 0
    cdef int k
    for k in range(count):
        top = max(top, a[k] + b[k])
    for k in range(count):
        if a[k] + b[k] - top > NEGLIGIBLE:
            total += exp(a[k] + b[k] - top)
    return top + log(total)
