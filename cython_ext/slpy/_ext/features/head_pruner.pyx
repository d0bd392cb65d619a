"""Chooses each word's candidate heads by their arc scores."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.candidate_graph cimport NO_HEAD, SLOTS
from slpy._ext.features.part_features cimport PartFeatures
from slpy._ext.features.tree_templates cimport TemplateHasher

import numpy as np


def likely_heads(TemplateHasher hasher not None, const float[::1] w, float margin, int reach):
    """For each row, SLOTS heads or NO_HEAD: the word before it, and then others, best first.

    The word before ensures that the candidates hold a projective tree with one root. The others
    are the root or at most `reach` words away, and score within `margin` of the best.
    """
    if w.shape[0] != hasher.table_size:
        raise ValueError("the weights do not fit the templates")
    candidates = np.full((hasher.n_rows, SLOTS), NO_HEAD, np.int32)
    cdef int[:, ::1] view = candidates
    cdef PartFeatures features = PartFeatures(hasher)
    cdef Py_ssize_t sentence
    cdef Buffer memory = Buffer()
    cdef float* row
    cdef int word
    features.w = &w[0]
    for sentence in range(hasher.n_sentences):
        PyErr_CheckSignals()
        with nogil:
            hasher.load(sentence)
            row = <float*>memory.reserve((hasher.n + 1) * sizeof(float))
            for word in range(1, hasher.n + 1):
                choose_heads(features, word, margin, reach, row, &view[hasher.start + word - 1, 0])
    return candidates


cdef void choose_heads(
    PartFeatures features, int word, float margin, int reach, float* row, int* heads
) noexcept nogil:
    cdef float[SLOTS] scores
    cdef int head, slot, first = max(1, word - reach), last = min(features.hasher.n, word + reach)
    features.score_heads(word, first, last, row)
    row[0] = features.arc(0, word)
    heads[0], scores[0] = word - 1, row[word - 1]
    for slot in range(1, SLOTS):
        scores[slot] = -INFINITY
    if word > 1:
        offer(0, row[0], heads, scores)
    for head in range(first, last + 1):
        if head != word and head != word - 1:
            offer(head, row[head], heads, scores)
    for slot in range(1, SLOTS):
        if scores[slot] < max(scores[0], scores[1]) - margin:
            heads[slot] = NO_HEAD


cdef inline void offer(int head, float score, int* heads, float* scores) noexcept nogil:
    """Insert a head in order of score, after the first slot, if it is among the best."""
    cdef int slot = SLOTS - 1
    if score > scores[slot]:
        while slot > 1 and score > scores[slot - 1]:
            heads[slot], scores[slot] = heads[slot - 1], scores[slot - 1]
            slot -= 1
        heads[slot], scores[slot] = head, score
