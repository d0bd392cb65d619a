"""A joint chain's log loss among its candidates, and the likely parts of its taggings.

A token's candidates are chosen by its own scores, which must therefore be good without the
transitions. So the loss of each token alone, among all tags, is added to the chain's.

The candidates change with the weights, so no bound is exact here. Unlikely parts are dropped, and
the plane lies below the loss by their probability: it lacks their slope, so it must not touch.
"""

cimport cython
from libc.math cimport fabs, log
from libc.stdint cimport INT32_MAX

from slpy._ext.base.potentials cimport exponentiate
from slpy._ext.base.vector cimport row_max
from slpy._ext.decode.candidate_marginals cimport Beliefs
from slpy._ext.problems.problem cimport add_part, add_weight, floor_for

import numpy as np

from slpy.base.errors import DataError


@cython.final
cdef class JointLoss:
    def __init__(self, TagScorer scorer, CandidateViterbi viterbi, n_weights):
        self.scorer, self.viterbi, self.marginals = scorer, viterbi, CandidateMarginals(viterbi)
        self.first, self.unlisted, self.n_tags = scorer.n_weights, n_weights - 1, scorer.n_tags
        self.potentials = np.zeros(scorer.width)
        self.part_values = np.zeros(scorer.part_scores.shape[0])
        self.stride = self.n_tags + self.part_values.shape[0]

    cdef double infer_alone(
        self, Py_ssize_t position, const float* scores, int32_t gold, const float* w,
        double leeway, Record record,
    ) except? -1 nogil:
        cdef double* potentials = &self.potentials[0]
        cdef double* values = &self.part_values[0]
        cdef Py_ssize_t tag, k, biases = self.first - self.n_tags
        cdef double best = row_max(scores, self.scorer.width), total = 0, value
        cdef double floor = floor_for(leeway, self.viterbi.length)
        exponentiate(potentials, self.scorer.width, scores, best, 1)
        for tag in range(self.n_tags):
            total += potentials[tag]
        cdef double loss = best - scores[gold] + log(total)
        if record is None:
            return loss
        record.loss += loss
        for tag in range(self.n_tags):
            value = (tag == gold) - potentials[tag] / total
            if fabs(value) * self.n_tags >= floor:
                for k in range(self.scorer.part_offsets[tag], self.scorer.part_offsets[tag + 1]):
                    values[self.scorer.parts[k]] += value
            if fabs(value) > floor:
                add_weight(record, biases + tag, value)
                record.loss += value * w[biases + tag]
            elif tag != gold:
                record.loss += value
        for k in range(self.part_values.shape[0]):
            if fabs(values[k]) > floor:
                add_part(record, position * self.stride + self.n_tags + k, values[k])
                record.loss += values[k] * self.scorer.part_scores[k]
            values[k] = 0
        return loss

    cdef int subtract(
        self, Py_ssize_t start, const int32_t* gold, int32_t number, Difference d
    ) except -1 nogil:
        """`Problem.subtract_part`, for the sentence of tokens from `start`."""
        cdef Py_ssize_t position = number // self.stride, k = number % self.stride
        if k < self.n_tags:
            return self.scorer.subtract(start + position, gold[position], k, d)
        return self.scorer.add_part(start + position, k - self.n_tags, d)

    cdef double infer(
        self, const Candidates* candidates, const float* w, double leeway, Record record
    ) except? -1 nogil:
        cdef Py_ssize_t position, before = self.n_tags, length = self.viterbi.length
        cdef double floor = floor_for(leeway, length)
        if length * self.stride > INT32_MAX:
            with gil:
                raise DataError(f"a sentence of {length:,} tokens is too long; split the text")
        cdef double loss = self.marginals.run(candidates, w + self.first, 1)
        for position in range(length):
            loss -= self.viterbi.columns[position].scores[0]
            loss -= self.viterbi.step(before, candidates[position].labels[0], w + self.first)
            before = candidates[position].labels[0]
        if record is not None:
            record.loss += loss
            for position in range(length):
                self._list_tags(position, candidates + position, floor, record)
                self._list_steps(position, candidates + position, floor, w, record)
        return loss

    cdef int _list_tags(
        self, Py_ssize_t position, const Candidates* own, double floor, Record record
    ) except -1 nogil:
        cdef const float* scores = self.viterbi.columns[position].scores
        cdef const double* marginals = self.marginals.beliefs[position].marginals
        cdef Py_ssize_t k
        for k in range(1, own.count):
            if marginals[k] >= floor:
                add_part(record, position * self.stride + own.labels[k], marginals[k])
                record.loss += marginals[k] * (scores[0] - scores[k])
            else:
                record.loss -= marginals[k]
        return 0

    cdef int _list_steps(
        self, Py_ssize_t position, const Candidates* own, double floor, const float* w,
        Record record,
    ) except -1 nogil:
        cdef const Beliefs* beliefs = self.marginals.beliefs + position
        cdef const Candidates* last = own - 1 if position else NULL
        cdef int32_t previous = self.n_tags
        cdef Py_ssize_t before, k
        cdef double total = 0
        for before in range(last.count - 1 if last else 0, -1, -1):  # ending on the gold tag
            previous = last.labels[before] if last else previous
            for k in range(0 if before else 1, own.count):
                if beliefs.pairs[before][k] >= floor:
                    self._list_step(previous, own.labels[k], -beliefs.pairs[before][k], w, record)
                    total += beliefs.pairs[before][k]
        if total:
            self._list_step(previous, own.labels[0], total, w, record)
        return 0

    cdef int _list_step(
        self, int32_t previous, int32_t tag, double value, const float* w, Record record
    ) except -1 nogil:
        cdef Py_ssize_t view, index
        for view in range(self.viterbi.rows.shape[1]):
            index = self.first + self.viterbi.place(previous, tag, view)
            if index != self.unlisted:
                add_weight(record, index, value)
                record.loss += value * w[index]
        return 0
