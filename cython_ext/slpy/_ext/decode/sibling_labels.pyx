"""The best labels for one head's children, where some pairs of labels exclude each other.

Branch and bound: each child takes its best label, and of two that clash, one or the other must
give its label up. Clashes are few, so the search is short. It starts from a greedy answer, which
stands if nothing better is found within a fixed amount of work.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

import numpy as np

# A step of the search compares up to children² pairs. This bounds their product.
cdef int MOST_WORK = 100_000


@cython.final
cdef class SiblingDecoder:
    """exclusive: [label, label], symmetric: whether two children may not have these labels."""

    def __init__(self, exclusive):
        self.exclusive, self.n_labels = exclusive, len(exclusive)
        self.memory, self.blocked = Buffer(), np.zeros(self.n_labels, np.uint8)

    def best_labels(self, const float[:, ::1] scores):
        if scores.shape[1] != self.n_labels or not scores.size:
            raise ValueError("the scores do not fit the labels")
        cdef size_t size = scores.size * sizeof(float)
        memcpy(self.room_for(scores.shape[0]), &scores[0, 0], size)
        cdef const int32_t* labels = self.decode()
        return [labels[child] for child in range(self.n)]

    cdef float* room_for(self, int n_children) except NULL nogil:
        self.n = n_children
        self.labels = <int32_t*>self.memory.reserve(<size_t>self.n * (self.n_labels + 2) * 4)
        self.best = self.labels + self.n
        self.scores = <float*>(self.best + self.n)
        return self.scores

    cdef const int32_t* decode(self) noexcept nogil:
        cdef double total = 0
        cdef int child
        self.best_total = self.choose_greedily()
        for child in range(self.n):
            self.labels[child] = self.top_label(child)
            total += self.scores[child * self.n_labels + self.labels[child]]
        self.steps_left = MOST_WORK // self.n // self.n
        self.search(total)
        return self.best

    cdef int top_label(self, int child) noexcept nogil:
        cdef const float* row = self.scores + child * self.n_labels
        cdef int label, top = 0
        for label in range(self.n_labels):
            if row[label] > row[top]:
                top = label
        return top

    cdef double choose_greedily(self) noexcept nogil:
        """A child for which no label is left keeps its best, and the total is then -inf."""
        cdef double total = 0
        cdef const float* row
        cdef float top
        cdef int child, label
        memset(&self.blocked[0], 0, self.n_labels)
        for child in range(self.n):
            row, top = self.scores + child * self.n_labels, -INFINITY
            self.best[child] = self.top_label(child)
            for label in range(self.n_labels):
                if row[label] > top and not self.blocked[label]:
                    self.best[child], top = label, row[label]
            for label in range(self.n_labels):
                self.blocked[label] |= self.exclusive[self.best[child], label]
            total += top
        return total

    cdef void search(self, double total) noexcept nogil:
        """`total` is the score of `labels`, which no answer in this branch can beat."""
        cdef int child, other
        if not total > self.best_total or self.steps_left <= 0:
            return
        self.steps_left -= 1
        for child in range(self.n):
            for other in range(child):
                if self.exclusive[self.labels[child], self.labels[other]]:
                    self.search_without(child, total)
                    self.search_without(other, total)
                    return
        self.best_total = total
        memcpy(self.best, self.labels, self.n * sizeof(int32_t))

    cdef void search_without(self, int child, double total) noexcept nogil:
        cdef float* row = self.scores + child * self.n_labels
        cdef int label = self.labels[child]
        cdef float score = row[label]
        row[label] = -INFINITY
        self.labels[child] = self.top_label(child)
        self.search(total - score + row[self.labels[child]])
        row[label], self.labels[child] = score, label
