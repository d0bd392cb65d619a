"""Prediction with a chain that also says how probable each label is, and each whole span."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memcpy

from slpy._ext.decode.candidate_viterbi cimport MOST_CANDIDATES, Candidates, add_best
from slpy._ext.decode.forward_backward cimport ForwardBackward
from slpy._ext.decode.viterbi cimport Viterbi
from slpy._ext.features.emission cimport Emissions
from slpy._ext.problems.labelling cimport score_sentence

import numpy as np


@cython.final
cdef class SpanSums:
    """Sums over the labellings that have a given span. Threads need one each.

    types: [label], the type of its span, or -1 outside.
    continues: [previous, label], whether the two lie in one span.
    """

    cdef const int32_t[::1] types
    cdef const uint8_t[:, ::1] continues
    # The labels of the span's type.
    cdef int32_t[::1] members
    cdef Py_ssize_t n_members
    # [member]: given the label here, the probability that a span has run from the start to here.
    cdef double[::1] reached, following

    def __init__(self, types, continues):
        self.types, self.continues = types, continues
        self.members = np.zeros(len(types), np.int32)
        self.reached, self.following = np.zeros((2, len(types)))

    cdef void fill(self, ForwardBackward chain, const int32_t* path, double* out) noexcept nogil:
        """Give each position in a span of the path that span's probability."""
        cdef Py_ssize_t position, stop, start = 0
        cdef double probability
        for stop in range(1, chain.length + 1):
            if stop < chain.length and self.continues[path[stop - 1], path[stop]]:
                continue
            if self.types[path[start]] >= 0:
                probability = self._probability(chain, self.types[path[start]], start, stop)
                for position in range(start, stop):
                    out[position] = probability
            start = stop

    cdef double _probability(
        self, ForwardBackward chain, int32_t kind, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil:
        """That of reaching the last position, less that of going on from it."""
        cdef Py_ssize_t position, k
        cdef double total = 0
        self.n_members = 0
        for k in range(chain.n_labels):
            if self.types[k] == kind:
                self.members[self.n_members], self.reached[self.n_members] = k, 1
                self.n_members += 1
        if start:  # a span starts where none goes on
            self._go_on(chain, start)
            for k in range(self.n_members):
                self.reached[k] = 1 - self.reached[k]
        for position in range(start + 1, stop):
            self._go_on(chain, position)
        for k in range(self.n_members):
            total += self.reached[k] * chain.marginals[(stop - 1) * chain.width + self.members[k]]
        if stop < chain.length:
            total -= self._go_on(chain, stop)
        return min(max(total, 0), 1)

    cdef double _go_on(self, ForwardBackward chain, Py_ssize_t position) noexcept nogil:
        """Move `reached` on to a position, and return the probability of getting there."""
        cdef Py_ssize_t k, before
        cdef int32_t label, previous
        cdef double joint, marginal, total = 0
        for k in range(self.n_members):
            label, joint = self.members[k], 0
            for before in range(self.n_members):
                previous = self.members[before]
                if self.continues[previous, label]:
                    joint += self.reached[before] * chain.pair(position, previous, label)
            marginal = chain.marginals[position * chain.width + label]
            self.following[k] = joint / marginal if marginal > 0 else 0
            total += joint
        memcpy(&self.reached[0], &self.following[0], self.n_members * sizeof(double))
        return total


cdef void keep_rivals(float* scores, int32_t answer, const uint16_t[::1] labels) noexcept nogil:
    """Rule out all but the answer and the few best other labels."""
    cdef Candidates kept
    cdef float[MOST_CANDIDATES] own
    cdef Py_ssize_t k
    kept.count, kept.labels[0] = 1, answer
    add_best(&kept, scores, &labels[0], labels.shape[0])
    for k in range(kept.count):
        own[k] = scores[kept.labels[k]]
    for k in range(labels.shape[0]):
        scores[k] = -INFINITY
    for k in range(kept.count):
        scores[kept.labels[k]] = own[k]


def assess_sentences(
    Emissions emissions,
    const float[::1] w,
    const int64_t[::1] offsets,
    Viterbi viterbi,
    ForwardBackward chain,
    const int32_t[::1] fixed,
    SpanSums span_sums,
    double[:, ::1] marginals,
    bint has_few_rivals,
):
    """[token]: the labels of `label_sentences`, their probabilities, and those of their spans.

    Outside a span, or with no `span_sums`, the last is the label's own. Unless it is None,
    `marginals` is filled with every label's, [token, label]. With `has_few_rivals`, only a
    token's best few labels have any.
    """
    cdef Py_ssize_t sentence, start, stop, token, size = emissions.n_items
    result = np.empty(size, np.int32), np.empty(size), np.empty(size)
    cdef int32_t[::1] labels = result[0]
    cdef double[::1] of_labels = result[1], of_spans = result[2]
    cdef const int32_t* given = &fixed[0] if fixed is not None and fixed.shape[0] else NULL
    cdef const uint16_t[::1] every_label = np.arange(chain.n_labels, dtype=np.uint16)
    cdef const double* row
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, stop = offsets[sentence], offsets[sentence + 1]
            score_sentence(emissions, &w[0], start, stop, viterbi, given)
            memcpy(chain.lattice(stop - start), viterbi.scores, 4 * (stop - start) * chain.width)
            viterbi.search()
            for token in range(stop - start if has_few_rivals else 0):
                keep_rivals(chain.scores + token * chain.width, viterbi.path[token], every_label)
            chain.run()
            for token in range(start, stop):
                row = chain.marginals + (token - start) * chain.width
                labels[token] = viterbi.path[token - start]
                of_labels[token] = of_spans[token] = min(row[labels[token]], 1)
                if marginals is not None:
                    memcpy(&marginals[token, 0], row, chain.n_labels * sizeof(double))
            if span_sums is not None:
                span_sums.fill(chain, viterbi.path, &of_spans[start])
    return result
