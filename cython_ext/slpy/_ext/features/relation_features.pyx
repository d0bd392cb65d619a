"""The features by which an arc is labelled: its two words, and their relatives in the tree.

Model files depend on these codes, so they must never change.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport abs

from slpy._ext.base.buffer cimport Record
from slpy._ext.decode.tree_shape cimport TreeShape, Word
from slpy._ext.features.tree_templates cimport (
    Family, TemplateHasher, distance_class, family_of, hash_of
)

import numpy as np

cdef enum:
    ARC, DISTANCE, GRANDPARENT, CHILD, EDGE, NEIGHBOUR, SIBLING

RELATION_FAMILIES = ("arc", "distance", "grandparent", "child", "edge", "neighbour", "sibling")


def relation_features(TemplateHasher hasher not None, const int[::1] heads, int n_siblings):
    """Where each row's features start, and the features, as places in the hasher's table.

    A head's innermost `n_siblings` children on each side count as siblings.
    """
    if heads.shape[0] != hasher.n_rows:
        raise ValueError("the heads do not fit the sentences")
    offsets = np.zeros(hasher.n_rows + 1, np.int64)
    cdef int64_t[::1] ends = offsets[1:]
    cdef Extractor extractor = Extractor(hasher, n_siblings)
    cdef Py_ssize_t sentence
    for sentence in range(hasher.n_sentences):
        PyErr_CheckSignals()
        with nogil:
            extractor.add_sentence(sentence, &heads[0], &ends[0])
    if not extractor.found.size:
        return offsets, np.empty(0, np.int32)
    return offsets, np.array(<int32_t[:extractor.found.size]>extractor.found.payload)


@cython.final
cdef class Extractor:
    cdef TemplateHasher hasher
    cdef TreeShape tree
    cdef Record found
    cdef int n_siblings

    def __init__(self, hasher, n_siblings):
        self.hasher, self.tree, self.found = hasher, TreeShape(), Record()
        self.n_siblings = n_siblings

    cdef int add_sentence(
        self, Py_ssize_t sentence, const int* heads, int64_t* ends
    ) except -1 nogil:
        cdef int word
        self.hasher.load(sentence)
        self.tree.start(heads + self.hasher.start, self.hasher.n)
        self.tree.link_children()
        for word in range(1, self.hasher.n + 1):
            self.add_word(word)
            ends[self.hasher.start + word - 1] = self.found.size
        return 0

    cdef int add_word(self, int word) except -1 nogil:
        cdef const Word* words = self.tree.words
        cdef int side, other, count, head = self.tree.heads[word], none = self.tree.n + 1
        self.add(ARC, word, none, 0)
        self.add(DISTANCE, word, none, distance_class(abs(head - word)))
        self.add(GRANDPARENT, word, self.tree.heads[head], 0)
        self.add(NEIGHBOUR, word, words[word].inner, 0)
        self.add(NEIGHBOUR, word, words[word].outer, 1)
        for side in range(2):
            self.add(EDGE, word, words[word].outermost[side], side)
            other = words[word].innermost[side]
            while other != none:
                self.add(CHILD, word, other, side)
                other = words[other].outer
            other, count = words[head].innermost[side], 0
            while other != none and count < self.n_siblings:
                if other != word:
                    self.add(SIBLING, word, other, 2 * side + (other > word))
                other, count = words[other].outer, count + 1
        return 0

    cdef inline int add(self, int kind, int word, int relative, uint32_t code) except -1 nogil:
        cdef int template, head = self.tree.heads[word]
        cdef Family family = family_of(self.hasher, kind, head, word, relative)
        cdef int32_t* features = self.found.extend(family.count)
        cdef uint32_t mask = self.hasher.table_size - 1
        # Labels take up the places after a feature's own, so codes must land far apart.
        code = (2 * code + (word > head)) * 0x9E3779B1U
        for template in range(family.count):
            features[template] = (hash_of(&family, template) ^ code) & mask
        return 0
