"""Cost-sensitive classification as a problem. A record is the one wrong label.

The weights are the rows of the features, and then a bias for each label.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.base.potentials cimport exponentiate
from slpy._ext.base.vector cimport row_max
from slpy._ext.features.emission cimport Emissions
from slpy._ext.problems.problem cimport Problem, add_part, floor_for
from slpy._ext.problems.pruning cimport tail_floor

import numpy as np


@cython.final
cdef class ClassProblem(Problem):
    """The listed costs of gold label g are entries `cost_offsets[g]:cost_offsets[g + 1]`."""

    cdef Emissions emissions
    cdef const int32_t[::1] gold
    cdef const int64_t[::1] cost_offsets
    cdef const int32_t[::1] cost_labels
    cdef const double[::1] costs
    # [label], scratch.
    cdef float[::1] scores
    cdef double[::1] potentials

    def __init__(self, Emissions emissions, gold, cost_offsets, cost_labels, costs):
        self.emissions, self.gold = emissions, gold
        self.cost_offsets, self.cost_labels, self.costs = cost_offsets, cost_labels, costs
        self.n_examples = emissions.n_items
        self.n_weights = emissions.n_weights + emissions.n_labels
        self.shared_start, self.shared_stop = emissions.rare_start, emissions.rare_stop
        self.scores = np.zeros(emissions.width, np.float32)
        self.potentials, self.has_marginals = np.zeros(emissions.width), True

    def __reduce__(self):
        arrays = [self.gold, self.cost_offsets, self.cost_labels, self.costs]
        return ClassProblem, (self.emissions, *map(np.asarray, arrays))

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int32_t gold = self.gold[example], best = gold, label
        cdef int64_t k, first = self.cost_offsets[gold], last = self.cost_offsets[gold + 1]
        cdef float* scores = self._score(example, &w[0])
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

    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil:
        cdef const float* scores = self._score(example, &w[0])
        cdef double* potentials = &self.potentials[0]
        cdef double best = row_max(scores, self.emissions.width)
        cdef double total = 0, kept = 0
        cdef int32_t label, gold = self.gold[example]
        exponentiate(potentials, self.emissions.width, scores, best, 1)
        cdef double floor = tail_floor(potentials, self.emissions.n_labels, floor_for(leeway, 2))
        for label in range(self.emissions.n_labels):
            total += potentials[label]
            kept += potentials[label] if potentials[label] >= floor else 0
        if record is not None:
            record.loss = log(kept)
            for label in range(self.emissions.n_labels):
                if potentials[label] >= floor:
                    record.loss += potentials[label] / kept * (best - scores[label])
                    if label != gold:
                        add_part(record, label, potentials[label] / kept)
        return best - scores[gold] + log(total)

    cdef int subtract_part(self, Py_ssize_t example, int32_t part, Difference d) except -1 nogil:
        return self.subtract(example, &part, 1, d)

    cdef float* _score(self, Py_ssize_t example, const float* w) noexcept nogil:
        """[label], with minus infinity up to the width."""
        cdef const float* biases = w + self.emissions.n_weights
        cdef float* scores = &self.scores[0]
        cdef Py_ssize_t label
        self.emissions.score(example, w, scores)
        for label in range(self.emissions.n_labels):
            scores[label] += biases[label]
        for label in range(self.emissions.n_labels, self.emissions.width):
            scores[label] = -INFINITY
        return scores
