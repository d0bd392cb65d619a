"""A chain's log loss, and the likely parts of its labellings.

Most labels of a token are all but impossible. Their probability is shared out among the others,
step by step, which leaves a true distribution with few parts, and so a true bound for the solver.
A part is position * n_labels + label.
"""

cimport cython
from libc.math cimport log

from slpy._ext.base.potentials cimport DEEPEST
from slpy._ext.problems.problem cimport add_part, add_weight, floor_for
from slpy._ext.problems.pruning cimport tail_floor

import numpy as np

cdef double TINY = np.exp(-2 * DEEPEST)


@cython.final
cdef class ChainLoss:
    """The weights and `transitions` are those of a ChainProblem."""

    def __init__(self, Emissions emissions, transitions):
        self.emissions, self.chain = emissions, ForwardBackward(*transitions)
        self.labels = np.zeros((2, emissions.width), np.uint16)
        self.probabilities, self.steps = np.zeros((2, emissions.width)), np.zeros(emissions.width)

    cdef double infer(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t* gold, const float* w,
        double leeway, Record record,
    ) except? -1 nogil:
        cdef const float* transitions = w + self.emissions.n_weights
        cdef float* scores = self.chain.lattice(length)
        cdef Py_ssize_t position, cell, previous = self.chain.n_labels
        cdef double gold_score = 0
        self.emissions.fetch_items(start, start + length)
        for position in range(length):
            if position + 1 < length:
                self.emissions.fetch_rows(start + position + 1, w)
            self.emissions.score(start + position, w, scores)
            gold_score += scores[gold[position]]
            cell = self.chain.place(previous, gold[position])
            if cell >= 0:
                gold_score += transitions[cell]
                if record is not None:
                    add_weight(record, self.emissions.n_weights + cell, 1)
            scores, previous = scores + self.chain.width, gold[position]
        self.chain.load(transitions, 1)
        if record is None:
            return self.chain.log_partition() - gold_score
        cdef double loss = self.chain.run() - gold_score
        self._list_parts(gold, floor_for(leeway, length), record)
        return loss

    cdef int _list_parts(self, const int32_t* gold, double floor, Record record) except -1 nogil:
        cdef Kept before = Kept(&self.labels[0, 0], &self.probabilities[0, 0], 1, 1)
        cdef Kept here = Kept(&self.labels[1, 0], &self.probabilities[1, 0], 0, 0)
        cdef Py_ssize_t position, k, count, n_labels = self.chain.n_labels
        before.labels[0], before.probabilities[0], record.loss = n_labels, 1, 0
        for position in range(self.chain.length):
            self._keep(position, floor, &here)
            for k in range(before.count):
                count = here.count if k < before.n_likely else here.n_likely  # not all pairs
                self._step(
                    position, before.labels[k], before.probabilities[k], &here, count, record
                )
            for k in range(here.count):
                if here.labels[k] != gold[position]:
                    add_part(record, position * n_labels + here.labels[k], here.probabilities[k])
            before, here = here, before
        return 0

    cdef void _keep(self, Py_ssize_t position, double floor, Kept* kept) noexcept nogil:
        """The labels with at least `floor` times the best one's probability, and any heavy tail."""
        cdef const double* marginals = self.chain.marginals + position * self.chain.width
        cdef Py_ssize_t label, count = 0
        cdef double best = 0
        for label in range(self.chain.n_labels):
            best = max(best, marginals[label])
            if best > 0.5:
                break
        floor *= best
        for label in range(self.chain.n_labels):
            kept.labels[count] = label
            count += marginals[label] >= floor
        kept.n_likely = count
        cdef double lowest = tail_floor(marginals, self.chain.n_labels, floor)
        for label in range(self.chain.n_labels if lowest < floor else 0):
            if lowest <= marginals[label] < floor:
                kept.labels[count] = label
                count += 1
        kept.count = count
        for label in range(count):
            kept.probabilities[label] = 0

    cdef int _step(
        self, Py_ssize_t position, int32_t previous, double probability, Kept* kept,
        Py_ssize_t count, Record record,
    ) except -1 nogil:
        """Share out the probability of one label among the first `count` kept ones after it."""
        cdef double* steps = &self.steps[0]
        cdef double share, total = 0
        cdef Py_ssize_t k, cell
        for k in range(count):
            if position:
                steps[k] = TINY + self.chain.pair(position, previous, kept.labels[k])
            else:
                steps[k] = TINY + self.chain.marginals[kept.labels[k]]
            total += steps[k]
        for k in range(count):
            share = steps[k] / total
            kept.probabilities[k] += probability * share
            if count > 1:
                record.loss -= probability * share * log(share)
            cell = self.chain.place(previous, kept.labels[k])
            if cell >= 0:
                add_weight(record, self.emissions.n_weights + cell, -probability * share)
        return 0
