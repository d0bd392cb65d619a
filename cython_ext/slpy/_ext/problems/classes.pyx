"""Cost-sensitive classification as a problem. A record is the one wrong label.

The weights are the rows of the features, and then a bias for each label.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.base.vector cimport row_max
from slpy._ext.features.emission cimport Emissions
from slpy._ext.problems.problem cimport Problem

import numpy as np


@cython.final
cdef class ClassProblem(Problem):
    """The listed costs of gold label g are entries `cost_offsets[g]:cost_offsets[g + 1]`."""

    cdef Emissions emissions
    cdef const int32_t[::1] gold
    cdef const int64_t[::1] cost_offsets
    cdef const int32_t[::1] cost_labels
    cdef const double[::1] costs
    cdef float[::1] scores

    def __init__(self, Emissions emissions, gold, cost_offsets, cost_labels, costs):
        self.emissions, self.gold = emissions, gold
        self.cost_offsets, self.cost_labels, self.costs = cost_offsets, cost_labels, costs
        self.n_examples = emissions.n_items
        self.n_weights = emissions.n_weights + emissions.n_labels
        self.scores = np.zeros(emissions.width, np.float32)

    def __reduce__(self):
        arrays = [self.gold, self.cost_offsets, self.cost_labels, self.costs]
        return ClassProblem, (self.emissions, *map(np.asarray, arrays))

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int32_t gold = self.gold[example], best = gold, label
        cdef int64_t k, first = self.cost_offsets[gold], last = self.cost_offsets[gold + 1]
        cdef const float* biases = &w[self.emissions.n_weights]
        cdef float* scores = &self.scores[0]
        self.emissions.score(example, &w[0], scores)
        for label in range(self.emissions.n_labels):
            scores[label] += biases[label]
        # Listed labels compete first, and then drop out of the race among those that cost 1.
        cdef double highest = scores[gold], augmented
        record.loss = 0
        for k in range(first, last):
            label = self.cost_labels[k]
            augmented = scores[label] + loss_scale * self.costs[k]
            if augmented > highest:
                best, highest, record.loss = label, augmented, self.costs[k]
            scores[label] = -INFINITY
        scores[gold] = -INFINITY
        for label in range(self.emissions.n_labels, self.emissions.width):
            scores[label] = -INFINITY
        cdef float unlisted = row_max(scores, self.emissions.width)
        if <double>unlisted + loss_scale > highest:
            best, record.loss = 0, 1
            while scores[best] != unlisted:
                best += 1
        if best != gold:
            record.extend(1)[0] = best
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        if not size:
            return 0
        self.emissions.subtract(example, self.gold[example], payload[0], d)
        cdef Term* terms = d.room_for(2)
        terms[0] = Term(self.emissions.n_weights + self.gold[example], 1)
        terms[1] = Term(self.emissions.n_weights + payload[0], -1)
        d.size += 2
        return 0
