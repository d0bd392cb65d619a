"""The partition function and marginals of a chain in which each position has a few candidates.

Going forward, each position gets its candidates' probabilities given the positions so far, and
for each the probabilities of the candidate before it. Going back then only multiplies those.
"""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t

from slpy._ext.base.potentials cimport DEEPEST
from slpy._ext.decode.candidate_viterbi cimport Column

import numpy as np


@cython.final
cdef class CandidateMarginals:
    """Sums over the paths that a CandidateViterbi searches. Threads need one each."""

    def __init__(self, CandidateViterbi viterbi):
        self.viterbi, self.memory = viterbi, Buffer()

    cdef double run(
        self, const Candidates* candidates, const float* transitions, double scale
    ) except? -1 nogil:
        cdef Py_ssize_t position, before, k, length = self.viterbi.length
        cdef Beliefs* beliefs = <Beliefs*>self.memory.reserve(length * sizeof(Beliefs))
        cdef double total, log_partition = 0
        self.beliefs = beliefs
        for position in range(length):
            log_partition += self._step(position, candidates, transitions, scale)
        for position in range(length - 1, -1, -1):
            for before in range(candidates[position - 1].count if position else 1):
                total = 0
                for k in range(candidates[position].count):
                    beliefs[position].pairs[before][k] *= beliefs[position].marginals[k]
                    total += beliefs[position].pairs[before][k]
                if position:
                    beliefs[position - 1].marginals[before] = total
        return log_partition

    cdef double _step(
        self, Py_ssize_t position, const Candidates* candidates, const float* transitions,
        double scale,
    ) noexcept nogil:
        """Go forward to a position, and return its share of the log of the partition function."""
        cdef Beliefs* here = self.beliefs + position
        cdef const Candidates* own = candidates + position
        cdef const float* scores = self.viterbi.columns[position].scores
        cdef Py_ssize_t before, k, n_before = (own - 1).count if position else 1
        cdef Py_ssize_t previous = self.viterbi.rows.shape[0] - 1
        cdef double score, best = -INFINITY, total = 0
        for before in range(n_before):
            if position:
                previous = (own - 1).labels[before]
            for k in range(own.count):
                score = <double>scores[k] + self.viterbi.step(previous, own.labels[k], transitions)
                here.pairs[before][k], best = score, max(best, score)
        for k in range(own.count):
            here.marginals[k] = 0
            for before in range(n_before):
                score = exp(max(scale * (here.pairs[before][k] - best), -DEEPEST))
                here.pairs[before][k] = score * ((here - 1).marginals[before] if position else 1)
                here.marginals[k] += here.pairs[before][k]
            total += here.marginals[k]
        for k in range(own.count):
            for before in range(n_before):
                here.pairs[before][k] /= here.marginals[k]
            here.marginals[k] /= total
        return scale * best + log(total)

    def infer(
        self, const int32_t[:, :] labels, const float[:, :] scores, const float[::1] transitions,
        double scale=1,
    ):
        """The log of the partition function, and marginals. All is [position, candidate].

        A position with fewer candidates than others ends in labels of -1.
        """
        cdef Py_ssize_t position, k, length = labels.shape[0]
        given = np.asarray(labels)
        if given.shape != np.shape(scores) or not 0 < given.shape[1] <= MOST_CANDIDATES:
            raise ValueError("the scores do not fit the candidates")
        if (given[:, 0] < 0).any() or (given >= self.viterbi.cells.shape[0]).any():
            raise ValueError("the candidates are not labels")
        if transitions.shape[0] <= np.max(self.viterbi.places):
            raise ValueError("the scores do not fit the transitions")
        cdef Buffer memory = Buffer()
        cdef Candidates* candidates = <Candidates*>memory.reserve(length * sizeof(Candidates))
        cdef Column* columns = self.viterbi.lattice(length)
        for position in range(length):
            k = 0
            while k < labels.shape[1] and labels[position, k] >= 0:
                candidates[position].labels[k] = labels[position, k]
                columns[position].scores[k] = scores[position, k]
                k += 1
            candidates[position].count = k
        log_partition = self.run(candidates, &transitions[0], scale)
        result = np.zeros(given.shape)
        cdef double[:, ::1] marginals = result
        for position in range(length):
            for k in range(candidates[position].count):
                marginals[position, k] = self.beliefs[position].marginals[k]
        return log_partition, result
