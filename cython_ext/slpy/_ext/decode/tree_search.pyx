"""The search for a tree under second-order scores, which is NP-hard once arcs may cross.

It starts from the best projective tree, and moves one word at a time to a better head
(McDonald and Pereira 2006). Crossings have scores too, so a treebank teaches how rare they are.
"""

cimport cython

from slpy._ext.decode.candidate_graph cimport (
    NO_HEAD, SLOTS, PartScorer, dependent_of, sibling_score, slot_of
)
from slpy._ext.decode.tree_decoder cimport allow_interrupt

import numpy as np


@cython.final
cdef class TreeSearch:
    """A sweep offers each word a move. With no sweeps, the tree is the best projective one."""

    def __cinit__(self, bint single_root, int max_sweeps):
        self.single_root, self.max_sweeps = single_root, max_sweeps
        self.chart, self.memory = SiblingChart(single_root), Buffer()

    def __reduce__(self):
        return TreeSearch, (self.single_root, self.max_sweeps)

    def best_heads(self, const int[:, ::1] candidates, PartScorer scorer not None):
        """The heads of words 1 to n, from candidates of shape (n, MAX_CANDIDATES)."""
        cdef CandidateGraph graph = CandidateGraph()
        heads = np.zeros(candidates.shape[0] + 1, np.int32)
        cdef int[::1] view = heads
        graph.build(&candidates[0, 0], candidates.shape[0], scorer)
        self.decode(graph, &view[0])
        return heads[1:]

    cdef int decode(self, CandidateGraph graph, int* heads) except -1 nogil:
        cdef int word
        self.load(graph, heads)
        self.chart.decode(graph, self.chosen)
        for word in range(1, self.n + 1):
            heads[word] = self.arcs[self.chosen[word]].head
        return self.climb()

    cdef int improve(self, CandidateGraph graph, int* heads) except -1 nogil:
        cdef int word, arc
        self.load(graph, heads)
        for word in range(1, self.n + 1):
            arc = word * SLOTS
            while self.arcs[arc].head != heads[word] and slot_of(arc) < SLOTS - 1:
                arc += 1
            self.chosen[word] = arc
        return self.climb()

    cdef float local_score(self, int arc) noexcept nogil:
        return self.family_score(arc) + (self.crossing_score(arc) if self.max_sweeps else 0)

    cdef int load(self, CandidateGraph graph, int* heads) except -1 nogil:
        self.n, self.arcs, self.sides, self.heads = graph.n, graph.arcs, graph.sides, heads
        self.chosen = <int*>self.memory.reserve((self.n + 1) * sizeof(int))
        self.chosen[0] = 0
        return 0

    cdef int climb(self) except -1 nogil:
        cdef int word, _sweep
        cdef bint has_moved
        for _sweep in range(self.max_sweeps):
            allow_interrupt(self.n)
            has_moved = False
            for word in range(1, self.n + 1):
                has_moved |= self.move(word)
            if not has_moved:
                break
        return 0

    cdef bint move(self, int word) noexcept nogil:
        """Give a word its best head in the present tree; return whether that is a new one."""
        cdef int arc, head, present = self.chosen[word], best = present
        if self.arcs[word * SLOTS + 1].head == NO_HEAD:
            return False
        cdef float score, top = self.family_score(present) + self.crossing_score(present)
        for arc in range(word * SLOTS, (word + 1) * SLOTS):
            head = self.arcs[arc].head
            if head == NO_HEAD or arc == present or (head == 0 and self.single_root):
                continue
            # Crossings nearly always cost, so only a promising arc has them counted.
            score = self.family_score(arc)
            if score > top and not self.descends_from(head, word):
                score += self.crossing_score(arc)
                if score > top:
                    best, top = arc, score
        self.chosen[word], self.heads[word] = best, self.arcs[best].head
        return best != present

    cdef bint descends_from(self, int word, int ancestor) noexcept nogil:
        while word != 0 and word != ancestor:
            word = self.heads[word]
        return word == ancestor

    cdef inline bint is_chosen(self, int arc) noexcept nogil:
        return self.chosen[dependent_of(arc)] == arc

    cdef float family_score(self, int arc) noexcept nogil:
        """What an arc adds, crossings aside, to the tree in which its dependent has no head."""
        cdef int k, word = dependent_of(arc), head = self.arcs[arc].head
        cdef int rank = self.arcs[arc].rank, inner = rank - 1, outer = rank + 1
        cdef const Side* side = &self.sides[2 * head + (word > head)]
        cdef float score = self.arcs[arc].score
        score += self.arcs[arc].grandparents[slot_of(self.chosen[head])]
        while inner > 0 and not self.is_chosen(side.arcs[inner - 1]):
            inner -= 1
        while outer <= side.count and not self.is_chosen(side.arcs[outer - 1]):
            outer += 1
        score += sibling_score(side, inner, rank) + sibling_score(side, rank, outer)
        score -= sibling_score(side, inner, outer)
        # A word's two sides lie end to end.
        side = &self.sides[2 * word]
        for k in range(side[0].count + side[1].count):
            if self.is_chosen(side.arcs[k]):
                score += self.arcs[side.arcs[k]].grandparents[slot_of(arc)]
        return score

    cdef float crossing_score(self, int arc) noexcept nogil:
        cdef int other, word = dependent_of(arc), head = self.arcs[arc].head
        cdef float score = 0
        for other in range(1, self.n + 1):
            if escapes(self.heads[other], other, head, word):
                score += self.arcs[arc].covering + self.arcs[self.chosen[other]].escaping
            if escapes(head, word, self.heads[other], other):
                score += self.arcs[arc].escaping + self.arcs[self.chosen[other]].covering
        return score


cdef inline bint escapes(int head, int word, int end, int other_end) noexcept nogil:
    """Whether a word lies strictly between two ends, and its head strictly outside them."""
    return ((word - end) * (word - other_end) < 0) & ((head - end) * (head - other_end) > 0)
