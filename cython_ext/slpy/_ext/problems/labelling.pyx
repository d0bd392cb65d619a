"""Prediction with a chain: emissions go into a Viterbi, and the best labels come out."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.viterbi cimport Viterbi
from slpy._ext.features.emission cimport Emissions
from slpy._ext.features.window_scorer cimport Target, WindowScorer

import numpy as np

cdef enum:
    # A token's rows are fetched this many tokens before it is scored.
    AHEAD = 4


cdef int score_sentence(
    Emissions emissions,
    const float* w,
    Py_ssize_t start,
    Py_ssize_t stop,
    Viterbi viterbi,
    const int32_t* fixed,
) except -1 nogil:
    cdef float* scores = viterbi.lattice(stop - start)
    cdef Py_ssize_t token, label
    for token in range(0 if start else min(<Py_ssize_t>AHEAD, emissions.n_items)):
        emissions.fetch_rows(token, w)
    for token in range(start, stop):
        if token + AHEAD < emissions.n_items:
            emissions.fetch_rows(token + AHEAD, w)
        emissions.score(token, w, scores)
        if fixed and fixed[token] >= 0:
            for label in range(viterbi.n_labels):
                if label != fixed[token]:
                    scores[label] = -INFINITY
        scores += viterbi.width
    return 0


def label_sentences(
    Emissions emissions,
    const float[::1] w,
    const int64_t[::1] offsets,
    Viterbi viterbi,
    const int32_t[::1] fixed=None,
):
    """[token]: the best label. Where `fixed` is not -1, it is the only one allowed."""
    result = np.empty(emissions.n_items, np.int32)
    cdef int32_t[::1] labels = result
    cdef const int32_t* given = &fixed[0] if fixed is not None and fixed.shape[0] else NULL
    cdef Py_ssize_t sentence, start, stop, token
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, stop = offsets[sentence], offsets[sentence + 1]
            score_sentence(emissions, &w[0], start, stop, viterbi, given)
            viterbi.search()
            for token in range(start, stop):
                labels[token] = viterbi.path[token - start]
    return result


@cython.final
cdef class WordLabeller:
    """Labels a list of words, for a model that reads one column, with no corpus in between."""

    cdef WindowScorer scorer
    cdef Target target
    cdef Viterbi viterbi
    cdef list labels
    cdef Buffer cells

    def __init__(self, WindowScorer scorer, Target target, Viterbi viterbi, list labels):
        self.scorer, self.target, self.viterbi, self.labels = scorer, target, viterbi, labels
        self.cells = Buffer()

    def label(self, list words):
        words = words[:]  # another thread may change the caller's list
        cdef Py_ssize_t k, length = len(words)
        cdef int64_t[2] offsets = [0, length]
        cdef int32_t* cells = <int32_t*>self.cells.reserve(4 * length)
        if not length:
            return []
        self.scorer.number(words, cells)
        self.scorer.bind_tokens(length, offsets, cells, self.target)
        with nogil:
            score_sentence(self.target.emissions, &self.target.w[0], 0, length, self.viterbi, NULL)
            self.viterbi.search()
        return [self.labels[self.viterbi.path[k]] for k in range(length)]
