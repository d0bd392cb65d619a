"""Sequence labelling as a problem for the solvers: emissions, transitions and Hamming loss.

The weights are the emissions' and then one for each listed transition. A record is a position
and a label for each token that is wrong.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.base.system cimport prefetch
from slpy._ext.decode.viterbi cimport Viterbi
from slpy._ext.features.emission cimport Emissions
from slpy._ext.problems.problem cimport Problem


@cython.final
cdef class ChainProblem(Problem):
    """Labelled sentences: sentence s has the tokens from `offsets[s]`, and `gold` is [token].

    `transitions` are the arguments of a Viterbi.
    """

    cdef Emissions emissions
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] gold
    cdef Viterbi viterbi
    cdef tuple arguments

    def __init__(self, Emissions emissions, offsets, gold, transitions):
        self.arguments = emissions, offsets, gold, transitions
        self.emissions, self.offsets, self.gold = emissions, offsets, gold
        self.viterbi = Viterbi(*transitions)
        self.n_examples = len(offsets) - 1
        # One more, so that there is always a place where the transitions start.
        self.n_weights = emissions.n_weights + self.viterbi.labels.shape[0] + 1

    def __reduce__(self):
        return ChainProblem, self.arguments

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef float* scores = self.viterbi.lattice(length)
        cdef int32_t* payload = record.extend(2 * length + 2)
        cdef Py_ssize_t position, size = 0
        self.emissions.fetch_items(start, start + length)
        for position in range(length):
            if position + 1 < length:
                self.emissions.fetch_rows(start + position + 1, &w[0])
            self.emissions.score(start + position, &w[0], scores)
            scores[gold[position]] -= loss_scale  # as good as adding it to every other label
            scores += self.viterbi.width
        self.viterbi.load(&w[self.emissions.n_weights])
        self.viterbi.search()
        for position in range(length):
            payload[size], payload[size + 1] = position, self.viterbi.path[position]
            size += 2 * (self.viterbi.path[position] != gold[position])
        record.size, record.loss = size, size // 2
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef int32_t position, label, gold_before, before
        cdef Py_ssize_t k
        for k in range(0, size, 2):
            position, label = payload[k], payload[k + 1]
            self.emissions.subtract(start + position, gold[position], label, d)
            d.room_for(4)
            gold_before = gold[position - 1] if position else self.viterbi.n_labels
            before = payload[k - 1] if k and payload[k - 2] == position - 1 else gold_before
            self._transition(gold_before, gold[position], 1, d)
            self._transition(before, label, -1, d)
            if position + 1 < length and not (k + 2 < size and payload[k + 2] == position + 1):
                self._transition(gold[position], gold[position + 1], 1, d)
                self._transition(label, gold[position + 1], -1, d)
        return 0

    cdef void expect_example(self, Py_ssize_t example) noexcept nogil:
        cdef Py_ssize_t token
        for token in range(self.offsets[example], self.offsets[example + 1], 4):
            prefetch(&self.gold[token])
            prefetch(&self.emissions.bounds[2 * token])

    cdef void expect_record(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size
    ) noexcept nogil:
        cdef Py_ssize_t k, token
        for k in range(0, size, 2):
            token = self.offsets[example] + payload[k]
            self.emissions.fetch_items(token, token + 1)

    cdef inline void _transition(
        self, int32_t previous, int32_t label, float value, Difference d
    ) noexcept nogil:
        cdef Py_ssize_t cell = self.viterbi.offsets[previous]
        cdef Py_ssize_t stop = self.viterbi.offsets[previous + 1]
        if stop - cell == self.viterbi.n_labels:
            cell += label
        else:
            while cell < stop and self.viterbi.labels[cell] < label:
                cell += 1
            if cell == stop or self.viterbi.labels[cell] != label:
                return
        d.terms[d.size] = Term(self.emissions.n_weights + cell, value)
        d.size += 1
