"""Labelling arcs as a problem for the solvers: each arc is an example, with a loss of 0 or 1.

A feature's weight for a label is w[feature + label]. So rows overlap: few of a row's weights are
ever changed, and other rows use the rest. That needs a tenth of the room of rows kept apart.
Dense features have rows of their own after those: first the dependent's, and then the head's.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Buffer, Record
from slpy._ext.base.difference cimport Difference, Swap
from slpy._ext.base.system cimport prefetch
from slpy._ext.base.vector cimport add_rows, padded, sum_rows
from slpy._ext.decode.sibling_labels cimport SiblingDecoder
from slpy._ext.problems.problem cimport Problem

import numpy as np


@cython.final
cdef class RelationProblem(Problem):
    """
    offsets, features: those of each arc, below table_size.
    allowed: (2, labels), whether a label may go on an arc from a word, and from the root.
    gold: each arc's label, or -1 where it is unknown. Labelling keeps those that are known.
    dense: None, or [word, dense feature]; with `head_rows`, each arc's head's row there, or -1.
    """

    cdef tuple arguments
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] features, heads, gold
    cdef const uint8_t[:, ::1] allowed
    cdef const float[:, ::1] dense
    # Where the dense features' rows start.
    cdef const int32_t[::1] dense_rows
    cdef const int64_t[::1] head_rows
    cdef int n_labels, n_dense
    cdef Buffer score_memory

    def __init__(self, offsets, features, table_size, heads, allowed, gold, dense, head_rows):
        self.arguments = offsets, features, table_size, heads, allowed, gold, dense, head_rows
        self.offsets, self.features, self.heads, self.gold = offsets, features, heads, gold
        self.allowed, self.n_labels = allowed, allowed.shape[1]
        self.n_examples, self.n_weights = len(heads), table_size + padded(self.n_labels)
        self.shared_stop = self.n_weights
        self.dense, self.head_rows = dense, head_rows
        self.n_dense = 0 if dense is None else dense.shape[1]
        places = np.arange(2 * self.n_dense, dtype=np.int32)
        self.dense_rows = self.n_weights + padded(self.n_labels) * places
        self.n_weights += padded(self.n_labels) * len(places)
        self.score_memory = Buffer()

    def __reduce__(self):
        return RelationProblem, self.arguments

    cdef float* score_labels(self, Py_ssize_t arc, const float* w) except NULL nogil:
        cdef size_t width = padded(self.n_labels)
        cdef float* scores = <float*>self.score_memory.reserve(width * sizeof(float))
        cdef int64_t first = self.offsets[arc]
        sum_rows(scores, width, w, &self.features[0] + first, self.offsets[arc + 1] - first)
        cdef Swap block
        cdef int side
        for side in range(self.count_blocks(arc)):
            block = self.dense_block(arc, side, 0, 0)
            add_rows(scores, width, w, block.rows, block.values, block.count)
        return scores

    cdef inline int count_blocks(self, Py_ssize_t arc) noexcept nogil:
        return 1 + (self.head_rows[arc] >= 0) if self.n_dense else 0

    cdef inline Swap dense_block(
        self, Py_ssize_t arc, int is_head, int gained, int lost
    ) noexcept nogil:
        cdef const float* values = &self.dense[self.head_rows[arc] if is_head else arc, 0]
        return Swap(&self.dense_rows[is_head * self.n_dense], values, self.n_dense, gained, lost)

    cdef float* score_allowed(self, Py_ssize_t arc, const float* w) except NULL nogil:
        """With -inf for each label that the arc cannot take."""
        cdef const uint8_t* allowed = &self.allowed[<int>(self.heads[arc] == 0), 0]
        cdef float* scores = self.score_labels(arc, w)
        cdef int label, gold = self.gold[arc]
        for label in range(self.n_labels):
            if not (label == gold or (gold < 0 and allowed[label])):
                scores[label] = -INFINITY
        return scores

    cdef int best_label(self, Py_ssize_t arc, const float* scores) noexcept nogil:
        cdef const uint8_t* allowed = &self.allowed[<int>(self.heads[arc] == 0), 0]
        cdef float top = -INFINITY
        cdef int label, best = 0
        for label in range(self.n_labels):
            if scores[label] > top and allowed[label]:
                best, top = label, scores[label]
        return best

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        if self.gold[example] < 0:
            record.loss = 0
            return 0
        cdef float* scores = self.score_labels(example, &w[0])
        scores[self.gold[example]] -= loss_scale
        cdef int label = self.best_label(example, scores)
        record.loss = label != self.gold[example]
        if record.loss:
            record.extend(1)[0] = label
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        if not size:
            return 0
        cdef int64_t first = self.offsets[example], count = self.offsets[example + 1] - first
        cdef int side
        for side in range(self.count_blocks(example)):
            d.add_swap(self.dense_block(example, side, self.gold[example], payload[0]))
        return d.add_swap(Swap(&self.features[first], NULL, count, self.gold[example], payload[0]))

    cdef void expect_example(self, Py_ssize_t example) noexcept nogil:
        cdef Py_ssize_t k
        prefetch(&self.gold[example])
        prefetch(&self.heads[example])
        for k in range(self.offsets[example], self.offsets[example + 1] + 15, 16):
            prefetch(&self.features[0] + k)

    def scores(self, const float[::1] w):
        """[arc, label], with -inf for each label that an arc cannot take."""
        if w.shape[0] != self.n_weights:
            raise ValueError("the weights do not fit this problem")
        scores = np.empty((self.n_examples, self.n_labels), np.float32)
        cdef float[:, ::1] view = scores
        cdef Py_ssize_t arc
        with nogil:
            for arc in range(self.n_examples):
                memcpy(&view[arc, 0], self.score_allowed(arc, &w[0]), self.n_labels * sizeof(float))
        return scores

    def label(self, const float[::1] w):
        """The best label of every arc."""
        if w.shape[0] != self.n_weights:
            raise ValueError("the weights do not fit this problem")
        labels = np.empty(self.n_examples, np.int32)
        cdef int32_t[::1] view = labels
        cdef Py_ssize_t arc
        for arc in range(self.n_examples):
            PyErr_CheckSignals()
            view[arc] = self.gold[arc]
            if view[arc] < 0:
                view[arc] = self.best_label(arc, self.score_labels(arc, &w[0]))
        return labels

    def label_jointly(
        self, const float[::1] w, const int64_t[::1] parents, const uint8_t[:, ::1] exclusive
    ):
        """The best labels such that no head has two that are `exclusive`, [label, label].

        parents: a number for each arc's head, below twice the number of arcs.
        """
        labels = self.label(w)
        cdef int32_t[::1] view = labels
        cdef int32_t[::1] first = np.full(2 * self.n_examples, -1, np.int32)
        cdef int32_t[::1] following = np.empty(self.n_examples, np.int32)
        cdef SiblingDecoder decoder = SiblingDecoder(exclusive)
        cdef Py_ssize_t arc, parent
        with nogil:
            for arc in range(self.n_examples - 1, -1, -1):
                following[arc] = first[parents[arc]]
                first[parents[arc]] = arc
            for parent in range(first.shape[0]):
                if has_clash(first[parent], &following[0], &view[0], exclusive):
                    self.relabel(first[parent], &following[0], &view[0], &w[0], decoder)
        return labels

    cdef int relabel(
        self, int first, const int32_t* following, int32_t* labels, const float* w,
        SiblingDecoder decoder,
    ) except -1 nogil:
        cdef int child, arc = first, count = 0
        while arc >= 0:
            arc, count = following[arc], count + 1
        cdef float* rows = decoder.room_for(count)
        arc = first
        for child in range(count):
            memcpy(
                rows + child * self.n_labels, self.score_allowed(arc, w),
                self.n_labels * sizeof(float),
            )
            arc = following[arc]
        cdef const int32_t* best = decoder.decode()
        arc = first
        for child in range(count):
            labels[arc] = best[child]
            arc = following[arc]
        return 0


cdef inline bint has_clash(
    int arc, const int32_t* following, const int32_t* labels, const uint8_t[:, ::1] exclusive
) noexcept nogil:
    cdef int other
    while arc >= 0:
        other = following[arc]
        while other >= 0:
            if exclusive[labels[arc], labels[other]]:
                return True
            other = following[other]
        arc = following[arc]
    return False
