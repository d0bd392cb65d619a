"""Unlabelled parsing as a problem for the solvers, under the count of wrong heads as the loss.

A record is a (word, head) pair for each wrong head.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Buffer, Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.decode.candidate_graph cimport SLOTS, Arc, CandidateGraph
from slpy._ext.decode.tree_decoder cimport TreeDecoder, allow_interrupt
from slpy._ext.decode.tree_search cimport TreeSearch
from slpy._ext.decode.tree_shape cimport TreeShape, Word
from slpy._ext.features.part_features cimport PartFeatures
from slpy._ext.features.tree_templates cimport TemplateHasher
from slpy._ext.problems.problem cimport Problem

import numpy as np


cdef class TreeProblem(Problem):
    """`gold` has a head for each row, or is None for sentences that are only to be parsed."""

    cdef tuple arguments
    cdef TemplateHasher hasher
    cdef PartFeatures features
    cdef const int[::1] gold
    cdef TreeShape output

    def __init__(self, TemplateHasher hasher not None, gold, *others):
        if gold is not None and len(gold) != hasher.n_rows:
            raise ValueError("the heads do not fit the sentences")
        self.arguments = hasher, gold, *others
        self.hasher, self.features, self.gold = hasher, PartFeatures(hasher), gold
        self.n_examples, self.n_weights = hasher.n_sentences, hasher.table_size
        self.output = TreeShape()

    def __reduce__(self):
        return type(self), self.arguments

    cdef int search(self, float loss_scale) except -1 nogil:
        """Set the output's heads for the loaded sentence."""
        with gil:
            raise NotImplementedError

    cdef int find_tree(self, Py_ssize_t example, const float* w, float loss_scale) except -1 nogil:
        self.hasher.load(example)
        self.features.w = w
        self.output.start(NULL, self.hasher.n)
        return self.search(loss_scale)

    cdef inline int gold_head(self, int word) noexcept nogil:
        return self.gold[self.hasher.start + word - 1]

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int32_t* pair
        cdef int word
        self.find_tree(example, &w[0], loss_scale)
        for word in range(1, self.hasher.n + 1):
            if self.output.heads[word] != self.gold_head(word):
                pair = record.extend(2)
                pair[0], pair[1] = word, self.output.heads[word]
        record.loss = record.size // 2
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t k
        self.hasher.load(example)
        if self.features.d is not d:
            with gil:
                self.features.d = d
        for k in range(0, size, 2):
            self.features.collect(1)
            self.features.arc(self.gold_head(payload[k]), payload[k])
            self.features.collect(-1)
            self.features.arc(payload[k + 1], payload[k])
        return 0

    def parse(self, const float[::1] w):
        """The head of every row."""
        if w.shape[0] != self.n_weights:
            raise ValueError("the weights do not fit this problem")
        heads = np.empty(self.hasher.n_rows, np.int32)
        cdef int[::1] view = heads
        cdef Py_ssize_t example, k
        for example in range(self.n_examples):
            PyErr_CheckSignals()
            with nogil:
                self.find_tree(example, &w[0], 0)
                for k in range(self.hasher.n):
                    view[self.hasher.start + k] = self.output.heads[k + 1]
        return heads


@cython.final
cdef class FirstOrderProblem(TreeProblem):
    """A tree's score is the sum of its arcs' (McDonald, Pereira, Ribarov and Hajic 2005)."""

    cdef TreeDecoder decoder
    cdef Buffer score_memory

    def __init__(self, hasher, gold, TreeDecoder decoder not None):
        super().__init__(hasher, gold, decoder)
        self.decoder, self.score_memory = decoder, Buffer()

    cdef int search(self, float loss_scale) except -1 nogil:
        cdef int word, n = self.hasher.n
        cdef float* scores = <float*>self.score_memory.reserve((n + 1) * (n + 1) * sizeof(float))
        cdef float* row
        for word in range(1, n + 1):
            allow_interrupt(n)
            row = scores + word * (n + 1)
            self.features.score_heads(word, 0, n, row)
            if loss_scale:
                row[self.gold_head(word)] -= loss_scale
        return self.decoder.decode(scores, n, self.output.heads)


@cython.final
cdef class SecondOrderProblem(TreeProblem):
    """Adds siblings, grandparents and crossings, over the (rows, SLOTS) candidate heads."""

    cdef const int[:, ::1] candidates
    cdef CandidateGraph graph
    cdef TreeSearch searcher
    cdef TreeShape target

    def __init__(self, hasher, gold, candidates, TreeSearch searcher not None):
        super().__init__(hasher, gold, candidates, searcher)
        if candidates.shape != (hasher.n_rows, SLOTS):
            raise ValueError("the candidates do not fit the sentences")
        self.candidates, self.searcher = candidates, searcher
        self.graph, self.target = CandidateGraph(), TreeShape()
        self.exact = searcher.max_sweeps == 0

    cdef int search(self, float loss_scale) except -1 nogil:
        cdef int word, arc
        self.graph.build(&self.candidates[self.hasher.start, 0], self.hasher.n, self.features)
        cdef Arc* arcs = self.graph.arcs
        if loss_scale:
            for word in range(1, self.hasher.n + 1):
                for arc in range(word * SLOTS, (word + 1) * SLOTS):
                    if arcs[arc].head == self.gold_head(word):
                        arcs[arc].score -= loss_scale
        return self.searcher.decode(self.graph, self.output.heads)

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t k
        TreeProblem.subtract(self, example, payload, size, d)
        self.target.start(&self.gold[self.hasher.start], self.hasher.n)
        self.output.start(&self.gold[self.hasher.start], self.hasher.n)
        for k in range(0, size, 2):
            self.output.heads[payload[k]] = payload[k + 1]
        self.target.link_children()
        self.target.count_crossings()
        self.output.link_children()
        self.output.count_crossings()
        self.collect_unshared(self.target, self.output, 1)
        self.collect_unshared(self.output, self.target, -1)
        return 0

    cdef int collect_unshared(self, TreeShape tree, TreeShape other, float sign) except -1 nogil:
        """Add the features of the second-order parts that one tree has and the other lacks."""
        cdef int word, head, side
        cdef const Word* ours
        cdef const Word* theirs
        cdef bint has_moved
        for word in range(tree.n + 1):
            ours, theirs, head = &tree.words[word], &other.words[word], tree.heads[word]
            has_moved = head != other.heads[word]
            for side in range(2):
                if ours.outermost[side] != theirs.outermost[side]:
                    self.features.collect(sign)
                    self.features.siblings(word, side, ours.outermost[side], tree.n + 1)
            if word == 0:
                continue
            if has_moved or ours.inner != theirs.inner:
                self.features.collect(sign)
                self.features.siblings(head, word > head, ours.inner, word)
            if head and (has_moved or tree.heads[head] != other.heads[head]):
                self.features.collect(sign)
                self.features.grandparent(tree.heads[head], head, word)
            if ours.n_covered and (has_moved or ours.n_covered != theirs.n_covered):
                self.features.collect(sign * ours.n_covered)
                self.features.crossing(head, word, False)
            if ours.n_escapes and (has_moved or ours.n_escapes != theirs.n_escapes):
                self.features.collect(sign * ours.n_escapes)
                self.features.crossing(head, word, True)
        return 0
