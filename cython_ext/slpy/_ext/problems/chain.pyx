"""Sequence labelling as a problem for the solvers: emissions, transitions and Hamming loss.

The weights are the emissions' and then one for each listed transition. A record is a position
and a label for each token that is wrong.

With many labels, a full search notes each token's best few. While the solver allows shortcuts,
most searches look only at those candidates.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.base.system cimport prefetch
from slpy._ext.base.vector cimport places_above, row_max
from slpy._ext.decode.candidate_viterbi cimport Candidates, CandidateViterbi, Column, add_best
from slpy._ext.decode.viterbi cimport Viterbi
from slpy._ext.features.emission cimport Emissions
from slpy._ext.problems.chain_loss cimport ChainLoss
from slpy._ext.problems.problem cimport Problem

import numpy as np

from slpy._ext.decode.candidate_viterbi import transition_tables

# With up to so many labels, or tokens times labels, full searches are quick enough.
FEW_LABELS = 128
FEW_CELLS = 10**8
# A sentence gets a full search once in so many times.
cdef int REFRESH_EVERY = 4
# A candidate scores within this much of the best label, where a wrong label costs 1.
cdef float MARGIN = 0.5


@cython.final
cdef class ChainProblem(Problem):
    """Labelled sentences: sentence s has the tokens from `offsets[s]`, and `gold` is [token].

    `transitions` are the arguments of a Viterbi.
    """

    cdef Emissions emissions
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] gold
    cdef Viterbi viterbi
    # None until it is first needed.
    cdef ChainLoss log_loss
    cdef tuple arguments
    cdef bint takes_shortcuts
    # None until shortcuts are first taken.
    cdef CandidateViterbi candidate_viterbi
    # [token], and [sentence]: how many more searches may rely on its candidates.
    cdef Candidates* candidates
    cdef uint16_t[:, ::1] candidate_memory
    cdef uint8_t[::1] shortcuts_left
    # [label], scratch.
    cdef float[::1] label_scores
    cdef uint16_t[::1] found

    def __init__(self, Emissions emissions, offsets, gold, transitions):
        self.arguments = emissions, offsets, gold, transitions
        self.emissions, self.offsets, self.gold = emissions, offsets, gold
        self.viterbi = Viterbi(*transitions)
        self.n_examples, self.has_marginals = len(offsets) - 1, True
        # One more, which stays 0: the score of the transitions that are not listed.
        self.n_weights = emissions.n_weights + self.viterbi.labels.shape[0] + 1
        self.shared_start, self.shared_stop = emissions.rare_start, emissions.rare_stop

    def __reduce__(self):
        return ChainProblem, self.arguments

    def allow_shortcuts(self, bint allowed):
        cdef Py_ssize_t n_labels = self.viterbi.n_labels, n_cells = n_labels * self.gold.shape[0]
        self.takes_shortcuts = allowed and n_labels > FEW_LABELS and n_cells > FEW_CELLS
        if self.takes_shortcuts and self.candidate_viterbi is None:
            shape = self.gold.shape[0] + 1, sizeof(Candidates) // sizeof(uint16_t)
            self.candidate_memory = np.zeros(shape, np.uint16)
            self.candidates = <Candidates*>&self.candidate_memory[0, 0]
            self.shortcuts_left = np.zeros(self.n_examples, np.uint8)
            self.label_scores = np.zeros(self.viterbi.width, np.float32)
            self.found = np.zeros(self.viterbi.width, np.uint16)
            view = np.arange(n_labels), *self.arguments[3]
            self.candidate_viterbi = CandidateViterbi(*transition_tables([view], n_labels))

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef const int32_t* path
        cdef int32_t* payload = record.extend(2 * length + 2)
        cdef Py_ssize_t position, size = 0
        self.emissions.fetch_items(start, start + length)
        if self.takes_shortcuts and self.shortcuts_left[example]:
            self.shortcuts_left[example] -= 1
            path = self._search_candidates(start, length, &w[0], loss_scale)
        else:
            path = self._search(start, length, &w[0], loss_scale)
            if self.candidates:
                self._note_candidates(example)
        for position in range(length):
            payload[size], payload[size + 1] = position, path[position]
            size += 2 * (path[position] != gold[position])
        record.size, record.loss = size, size // 2
        return 0

    cdef const int32_t* _search(
        self, Py_ssize_t start, Py_ssize_t length, const float* w, float loss_scale
    ) except NULL nogil:
        cdef float* scores = self.viterbi.lattice(length)
        cdef Py_ssize_t token
        for token in range(start, start + length):
            if token + 1 < start + length:
                self.emissions.fetch_rows(token + 1, w)
            self.emissions.score(token, w, scores)
            scores[self.gold[token]] -= loss_scale  # as good as adding it to every other label
            scores += self.viterbi.width
        self.viterbi.load(w + self.emissions.n_weights)
        self.viterbi.search()
        return self.viterbi.path

    cdef const int32_t* _search_candidates(
        self, Py_ssize_t start, Py_ssize_t length, const float* w, float loss_scale
    ) except NULL nogil:
        cdef Column* column = self.candidate_viterbi.lattice(length)
        cdef float* scores = &self.label_scores[0]
        cdef const Candidates* candidates
        cdef Py_ssize_t token, k
        for token in range(start, start + length):
            candidates = self.candidates + token
            if candidates.count == 1:  # every path goes through it, so its score decides nothing
                column.scores[0] = 0
            else:
                self.emissions.score_some(token, w, candidates.labels, candidates.count, scores)
                scores[self.gold[token]] -= loss_scale
                for k in range(candidates.count):
                    column.scores[k] = scores[candidates.labels[k]]
            column += 1
        self.candidate_viterbi.search(self.candidates + start, w + self.emissions.n_weights)
        return self.candidate_viterbi.path

    cdef void _note_candidates(self, Py_ssize_t example) noexcept nogil:
        """After a full search: the gold label, the one found, and the best by forward score."""
        cdef Py_ssize_t start = self.offsets[example], width = self.viterbi.width, position, count
        cdef Candidates* candidates = self.candidates + start
        cdef const float* scores = self.viterbi.scores
        cdef uint16_t* found = &self.found[0]
        cdef float floor
        # The first turn varies, so that every pass makes its share of full searches.
        self.shortcuts_left[example] = (
            REFRESH_EVERY - 1 if candidates.count else example % REFRESH_EVERY
        )
        for position in range(self.viterbi.length):
            candidates.labels[0] = self.gold[start + position]
            candidates.labels[1] = self.viterbi.path[position]
            candidates.count = 1 + (candidates.labels[0] != candidates.labels[1])
            floor = row_max(scores, width) - MARGIN
            count = places_above(found, width, scores, &self.viterbi.zeros[0], floor)
            while count and found[count - 1] >= self.viterbi.n_labels:  # only after an overflow
                count -= 1
            add_best(candidates, scores, found, count)
            candidates, scores = candidates + 1, scores + width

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

    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        if self.log_loss is None:
            with gil:
                self.log_loss = ChainLoss(self.emissions, self.arguments[3])
        return self.log_loss.infer(start, length, &self.gold[start], &w[0], leeway, record)

    cdef int subtract_part(self, Py_ssize_t example, int32_t part, Difference d) except -1 nogil:
        cdef int32_t n_labels = self.viterbi.n_labels
        cdef Py_ssize_t token = self.offsets[example] + part // n_labels
        return self.emissions.subtract(token, self.gold[token], part % n_labels, d)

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
