"""Choosing among candidates that are made of parts, with a loss of 0 or 1.

A candidate has a code for each part, such as its edit and its casing, and the example has features
for each part. Their weight is w[(feature + code) mod len(w)], so no candidate's features are ever
listed. A record is the chosen candidate's place.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.problems.problem cimport Problem

import numpy as np

cdef enum:
    MAX_PARTS = 8


@cython.final
cdef class ChoiceProblem(Problem):
    """
    n_weights: a power of two.
    features: [example, feature]; part p has those from `parts[p]` up to `parts[p + 1]`.
    offsets: [example + 1], where each example's candidates start. It has at least one.
    codes: [candidate, part].
    gold: each example's right candidate, or None for examples that are only to be answered.
    """

    cdef tuple arguments
    cdef const uint32_t[:, ::1] features, codes
    cdef const int64_t[::1] parts, offsets, gold

    def __init__(self, n_weights, features, parts, offsets, codes, gold):
        if not len(parts) - 1 == codes.shape[1] <= MAX_PARTS or max(parts) > features.shape[1]:
            raise ValueError("the parts do not fit the features and codes")
        self.arguments = n_weights, features, parts, offsets, codes, gold
        self.features, self.parts, self.offsets = features, parts, offsets
        self.codes, self.gold = codes, gold
        self.n_examples, self.n_weights = len(features), n_weights

    def __reduce__(self):
        return ChoiceProblem, self.arguments

    cdef int64_t best(
        self, Py_ssize_t example, const float* w, int64_t gold, float loss_scale
    ) noexcept nogil:
        cdef const uint32_t* features = &self.features[example, 0]
        cdef uint32_t code, mask = self.n_weights - 1
        cdef int64_t row, k, first = self.offsets[example], best = first
        cdef float sums[MAX_PARTS]
        cdef float score, total, top = -INFINITY
        cdef int part
        for row in range(first, self.offsets[example + 1]):
            score = -loss_scale if row == gold else 0
            for part in range(self.codes.shape[1]):
                code = self.codes[row, part]
                if row == first or code != self.codes[row - 1, part]:  # neighbours share parts
                    total = 0
                    for k in range(self.parts[part], self.parts[part + 1]):
                        total += w[(features[k] + code) & mask]
                    sums[part] = total
                score += sums[part]
            if score > top:
                best, top = row, score
        return best

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int64_t row = self.best(example, &w[0], self.gold[example], loss_scale)
        record.loss = row != self.gold[example]
        if record.loss:
            record.extend(1)[0] = row - self.offsets[example]
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        if not size:
            return 0
        cdef const uint32_t* features = &self.features[example, 0]
        cdef uint32_t gained, lost, mask = self.n_weights - 1
        cdef Term* terms = d.room_for(2 * self.features.shape[1])
        cdef Py_ssize_t part, k, count = 0
        for part in range(self.codes.shape[1]):
            gained = self.codes[self.gold[example], part]
            lost = self.codes[self.offsets[example] + payload[0], part]
            if gained != lost:
                for k in range(self.parts[part], self.parts[part + 1]):
                    terms[count] = Term((features[k] + gained) & mask, 1)
                    terms[count + 1] = Term((features[k] + lost) & mask, -1)
                    count += 2
        d.size += count
        return 0

    def choose(self, const float[::1] w):
        """Each example's best candidate; if several tie, the first."""
        if w.shape[0] != self.n_weights:
            raise ValueError("the weights do not fit this problem")
        chosen = np.empty(self.n_examples, np.int64)
        cdef int64_t[::1] view = chosen
        cdef Py_ssize_t example
        with nogil:
            for example in range(self.n_examples):
                view[example] = self.best(example, &w[0], -1, 0)
        return chosen
