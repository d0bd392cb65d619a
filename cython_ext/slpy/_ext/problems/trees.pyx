"""Unlabelled parsing as a problem for the solvers, under the count of wrong heads as the loss.

A record is a (word, head) pair for each head that differs from the target's. The target is the
gold tree. Where that is partial, the target is its best completion under the present weights,
only known heads count in the loss, and the record starts with the heads that were filled in.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Buffer, Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.decode.candidate_graph cimport NO_HEAD, SLOTS, Arc, CandidateGraph, dependent_of
from slpy._ext.decode.tree_decoder cimport TreeDecoder, allow_interrupt
from slpy._ext.decode.tree_search cimport TreeSearch
from slpy._ext.decode.tree_shape cimport TreeShape, Word
from slpy._ext.features.part_features cimport PartFeatures
from slpy._ext.features.tree_templates cimport TemplateHasher
from slpy._ext.problems.problem cimport Problem

import numpy as np

from slpy._ext.decode.spanning_tree import ChuLiuEdmonds

cdef enum:
    # In the place of a gold head: it is unknown, or known only to be a word.
    _ANY_HEAD = -1
    _ANY_WORD = -2

ANY_HEAD, ANY_WORD = _ANY_HEAD, _ANY_WORD

# For an arc that the gold heads rule out. Decoders subtract scores, so it cannot be infinite.
cdef float RULED_OUT = -1e30
# The same where a projective chart may be unable to avoid the arc, and must still tell trees apart.
cdef float PENALTY = 1e4


cdef inline bint allows(int gold, int head) noexcept nogil:
    return gold == head or gold == _ANY_HEAD or (gold == _ANY_WORD and head != 0)


cdef class TreeProblem(Problem):
    """`gold` has a head, ANY_HEAD or ANY_WORD for each row. With None, no head is known."""

    cdef tuple arguments
    cdef TemplateHasher hasher
    cdef PartFeatures features
    cdef const int[::1] gold
    cdef TreeShape target, output

    def __init__(self, TemplateHasher hasher not None, gold, *others):
        self.arguments = hasher, gold, *others
        if gold is None:
            gold = np.full(hasher.n_rows, ANY_HEAD, np.int32)
        if len(gold) != hasher.n_rows:
            raise ValueError("the heads do not fit the sentences")
        self.hasher, self.features, self.gold = hasher, PartFeatures(hasher), gold
        self.n_examples, self.n_weights = hasher.n_sentences, hasher.table_size
        self.shared_stop = self.n_weights  # hashing leaves no place that is only for common ones
        self.target, self.output = TreeShape(), TreeShape()
        self.exact = np.all(gold >= 0)

    def __reduce__(self):
        return type(self), self.arguments

    cdef int score_parts(self) except -1 nogil:
        """Score the loaded sentence, for the three methods below."""
        with gil:
            raise NotImplementedError

    cdef int search_target(self) except -1 nogil:
        """Set the target's heads to the best tree that the gold allows."""
        with gil:
            raise NotImplementedError

    cdef int search(self, float loss_scale) except -1 nogil:
        """Set the output's heads. This may change the scores."""
        with gil:
            raise NotImplementedError

    cdef int list_scores(self, double[:, ::1] scores) except -1 nogil:
        """After `search_target`, set the score of each arc that the search could take."""
        with gil:
            raise NotImplementedError

    cdef int load(self, Py_ssize_t example, const float* w) except -1 nogil:
        self.hasher.load(example)
        self.features.w = w
        self.target.start(NULL, self.hasher.n)
        self.output.start(NULL, self.hasher.n)
        return self.score_parts()

    cdef inline int gold_head(self, int word) noexcept nogil:
        return self.gold[self.hasher.start + word - 1]

    cdef int count_gold(self, int lowest, int highest) noexcept nogil:
        cdef int word, count = 0
        for word in range(1, self.hasher.n + 1):
            count += lowest <= self.gold_head(word) <= highest
        return count

    cdef bint keeps_gold(self, const int* heads) noexcept nogil:
        cdef int word
        for word in range(1, self.hasher.n + 1):
            if not allows(self.gold_head(word), heads[word]):
                return False
        return True

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int32_t* pair
        cdef int word, n_wrong = 0
        self.load(example, &w[0])
        if self.count_gold(_ANY_WORD, _ANY_HEAD):
            self.search_target()
        else:
            self.target.start(&self.gold[self.hasher.start], self.hasher.n)
        self.search(loss_scale)
        for word in range(1, self.hasher.n + 1):
            n_wrong += not allows(self.gold_head(word), self.output.heads[word])
        record.loss = n_wrong
        if not n_wrong:
            return 0
        for word in range(1, self.hasher.n + 1):
            if self.gold_head(word) < 0:
                record.extend(1)[0] = self.target.heads[word]
        for word in range(1, self.hasher.n + 1):
            if self.output.heads[word] != self.target.heads[word]:
                pair = record.extend(2)
                pair[0], pair[1] = word, self.output.heads[word]
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t k, n_filled = 0
        cdef int word
        if not size:
            return 0
        self.hasher.load(example)
        if self.features.d is not d:
            with gil:
                self.features.d = d
        self.target.start(&self.gold[self.hasher.start], self.hasher.n)
        for word in range(1, self.hasher.n + 1):
            if self.gold_head(word) < 0:
                self.target.heads[word] = payload[n_filled]
                n_filled += 1
        self.output.start(self.target.heads + 1, self.hasher.n)
        for k in range(n_filled, size, 2):
            word = payload[k]
            self.output.heads[word] = payload[k + 1]
            self.features.collect(1)
            self.features.arc(self.target.heads[word], word)
            self.features.collect(-1)
            self.features.arc(self.output.heads[word], word)
        return 0

    def parse(self, const float[::1] w):
        """The head of every row, in the best trees that the gold allows."""
        if w.shape[0] != self.n_weights:
            raise ValueError("the weights do not fit this problem")
        heads = np.array(self.gold, np.int32)
        cdef int[::1] view = heads
        cdef Py_ssize_t example, k
        for example in range(self.n_examples):
            PyErr_CheckSignals()
            with nogil:
                self.hasher.load(example)
                if not self.count_gold(_ANY_WORD, _ANY_HEAD):
                    continue
                self.load(example, &w[0])
                self.search_target()
                for k in range(self.hasher.n):
                    view[self.hasher.start + k] = self.target.heads[k + 1]
        return heads

    def parse_with_scores(self, Py_ssize_t example, const float[::1] w):
        """One sentence's heads as in `parse`, scores[dependent, head] and any candidate graph."""
        if not 0 <= example < self.n_examples or w.shape[0] != self.n_weights:
            raise ValueError("the example or the weights do not fit this problem")
        self.load(example, &w[0])
        self.search_target()
        scores = np.full((self.hasher.n + 1, self.hasher.n + 1), -INFINITY)
        self.list_scores(scores)
        heads = np.array(<int[:self.hasher.n]>(self.target.heads + 1), np.int32)
        return heads, scores, self.release_graph()

    cdef CandidateGraph release_graph(self):
        return None


@cython.final
cdef class FirstOrderProblem(TreeProblem):
    """A tree's score is the sum of its arcs' (McDonald, Pereira, Ribarov and Hajic 2005)."""

    # The second is for gold arcs that cross, where the first is projective.
    cdef TreeDecoder decoder, any_tree
    cdef Buffer score_memory, allowed_memory
    # [dependent, head]
    cdef float* scores

    def __init__(self, hasher, gold, TreeDecoder decoder not None):
        super().__init__(hasher, gold, decoder)
        self.decoder, self.any_tree = decoder, ChuLiuEdmonds(decoder.single_root)
        self.score_memory, self.allowed_memory = Buffer(), Buffer()

    cdef int score_parts(self) except -1 nogil:
        cdef int word, n = self.hasher.n
        self.scores = <float*>self.score_memory.reserve((n + 1) * (n + 1) * sizeof(float))
        for word in range(1, n + 1):
            allow_interrupt(n)
            self.features.score_heads(word, 0, n, self.scores + word * (n + 1))
        return 0

    cdef int search_target(self) except -1 nogil:
        cdef int word, head, k, n = self.hasher.n
        if self.count_gold(_ANY_HEAD, _ANY_HEAD) == n:
            return self.decoder.decode(self.scores, n, self.target.heads)
        cdef float* allowed = <float*>self.allowed_memory.reserve((n + 1) * (n + 1) * sizeof(float))
        for word in range(1, n + 1):
            for head in range(n + 1):
                k = word * (n + 1) + head
                allowed[k] = self.scores[k] if allows(self.gold_head(word), head) else RULED_OUT
        self.decoder.decode(allowed, n, self.target.heads)
        if not self.keeps_gold(self.target.heads):
            self.any_tree.decode(allowed, n, self.target.heads)
        return 0

    cdef int search(self, float loss_scale) except -1 nogil:
        cdef int word, n = self.hasher.n
        for word in range(1, n + 1):
            if self.gold_head(word) >= 0:
                self.scores[word * (n + 1) + self.gold_head(word)] -= loss_scale
        return self.decoder.decode(self.scores, n, self.output.heads)

    cdef int list_scores(self, double[:, ::1] scores) except -1 nogil:
        cdef int word, head, n = self.hasher.n
        for word in range(1, n + 1):
            for head in range(n + 1):
                if head != word and allows(self.gold_head(word), head):
                    scores[word, head] = self.scores[word * (n + 1) + head]
        return 0


@cython.final
cdef class SecondOrderProblem(TreeProblem):
    """Adds siblings, grandparents and crossings, over the (rows, SLOTS) candidate heads.

    completed: with `gold`, any trees among the candidates that keep it. The search does not reach
    every tree, so it starts from these where it misses a gold head.
    """

    cdef const int[:, ::1] candidates
    cdef const int[::1] completed
    cdef CandidateGraph graph
    cdef TreeSearch searcher
    cdef Buffer saved_memory

    def __init__(self, hasher, gold, completed, candidates, TreeSearch searcher not None):
        super().__init__(hasher, gold, completed, candidates, searcher)
        if candidates.shape != (hasher.n_rows, SLOTS) or np.shape(completed) != np.shape(gold):
            raise ValueError("the candidates or the trees do not fit the sentences")
        self.completed, self.candidates, self.searcher = completed, candidates, searcher
        self.graph, self.saved_memory = CandidateGraph(), Buffer()
        self.exact = self.exact and searcher.max_sweeps == 0

    cdef int score_parts(self) except -1 nogil:
        return self.graph.build(
            &self.candidates[self.hasher.start, 0], self.hasher.n, self.features
        )

    cdef int search_target(self) except -1 nogil:
        cdef int n = self.hasher.n
        if self.count_gold(_ANY_HEAD, _ANY_HEAD) == n:
            return self.searcher.decode(self.graph, self.target.heads)
        cdef size_t size = (n + 1) * SLOTS * sizeof(Arc)
        cdef void* saved = memcpy(self.saved_memory.reserve(size), self.graph.arcs, size)
        self.penalise(PENALTY)
        self.searcher.decode(self.graph, self.target.heads)
        if not self.keeps_gold(self.target.heads):
            self.penalise(INFINITY)
            self.target.start(&self.completed[self.hasher.start], n)
            self.searcher.improve(self.graph, self.target.heads)
        memcpy(self.graph.arcs, saved, size)
        return 0

    cdef void penalise(self, float penalty) noexcept nogil:
        cdef Arc* arcs = self.graph.arcs
        cdef int arc
        for arc in range(SLOTS, (self.hasher.n + 1) * SLOTS):
            if not allows(self.gold_head(dependent_of(arc)), arcs[arc].head):
                arcs[arc].score -= penalty

    cdef int search(self, float loss_scale) except -1 nogil:
        cdef Arc* arcs = self.graph.arcs
        cdef int arc
        for arc in range(SLOTS, (self.hasher.n + 1) * SLOTS):
            if arcs[arc].head == self.gold_head(dependent_of(arc)):
                arcs[arc].score -= loss_scale
        return self.searcher.decode(self.graph, self.output.heads)

    cdef int list_scores(self, double[:, ::1] scores) except -1 nogil:
        cdef int arc, word, head
        for arc in range(SLOTS, (self.hasher.n + 1) * SLOTS):
            word, head = dependent_of(arc), self.graph.arcs[arc].head
            if head != NO_HEAD and allows(self.gold_head(word), head):
                scores[word, head] = self.searcher.local_score(arc)
        return 0

    cdef CandidateGraph release_graph(self):
        """The loaded sentence's, with -inf for the arcs that the gold rules out."""
        self.penalise(INFINITY)
        graph, self.graph = self.graph, CandidateGraph()
        return graph

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        if not size:
            return 0
        TreeProblem.subtract(self, example, payload, size, d)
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
