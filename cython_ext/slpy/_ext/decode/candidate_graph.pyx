"""A sentence's candidate arcs, with the score of every part that they can form.

Each part is scored once, and the searches then read only these small tables.
"""

cimport cython
from libc.string cimport memset

from slpy._ext.decode.tree_decoder cimport allow_interrupt

MAX_CANDIDATES = SLOTS


cdef class PartScorer:
    cdef float arc(self, int head, int dependent) noexcept nogil:
        return 0

    cdef float grandparent(self, int grandparent, int head, int dependent) noexcept nogil:
        return 0

    cdef float siblings(self, int head, bint rightward, int inner, int outer) noexcept nogil:
        return 0

    cdef float crossing(self, int head, int dependent, bint escapes) noexcept nogil:
        return 0


cdef class PartTables(PartScorer):
    """Scores given outright, to check a search by. Indices are the methods' arguments."""

    cdef const float[:, :] arcs
    cdef const float[:, :, :] grandparents, crossings
    cdef const float[:, :, :, :] sibling_pairs

    def __init__(self, arcs, grandparents, siblings, crossings):
        self.arcs, self.grandparents = arcs, grandparents
        self.sibling_pairs, self.crossings = siblings, crossings

    cdef float arc(self, int head, int dependent) noexcept nogil:
        return self.arcs[head, dependent]

    cdef float grandparent(self, int grandparent, int head, int dependent) noexcept nogil:
        return self.grandparents[grandparent, head, dependent]

    cdef float siblings(self, int head, bint rightward, int inner, int outer) noexcept nogil:
        return self.sibling_pairs[head, <int>rightward, inner, outer]

    cdef float crossing(self, int head, int dependent, bint escapes) noexcept nogil:
        return self.crossings[head, dependent, <int>escapes]


cdef inline size_t count_pairs(const Side* side) noexcept nogil:
    return <size_t>(side.count + 1) * (side.count + 2) // 2


@cython.final
cdef class CandidateGraph:
    def __cinit__(self):
        self.arc_memory, self.side_memory = Buffer(), Buffer()
        self.member_memory, self.sibling_memory = Buffer(), Buffer()

    cdef int build(self, const int* candidates, int n, PartScorer scorer) except -1 nogil:
        """`candidates` has SLOTS heads for each of the words 1 to n."""
        cdef size_t size = (n + 1) * SLOTS * sizeof(Arc)
        cdef int index, word
        self.n = n
        self.arcs = <Arc*>memset(self.arc_memory.reserve(size), 0, size)
        for index in range((n + 1) * SLOTS):
            self.arcs[index].head = candidates[index - SLOTS] if index >= SLOTS else NO_HEAD
        self.group_by_side()
        # A dry run lets the scorer fetch one word's weights while the last word is scored.
        for word in range(n + 1):
            allow_interrupt(n)
            if word < n:
                scorer.is_prefetching = True
                self.score_word(word + 1, scorer)
                scorer.is_prefetching = False
            self.score_word(word, scorer)
        return 0

    cdef void score_word(self, int word, PartScorer scorer) noexcept nogil:
        cdef int index
        for index in range(word * SLOTS, (word + 1) * SLOTS):
            if self.arcs[index].head != NO_HEAD:
                self.score_arc(index, scorer)
        self.score_side(word, False, scorer)
        self.score_side(word, True, scorer)

    cdef int group_by_side(self) except -1 nogil:
        cdef int index, head, n_sides = 2 * (self.n + 1), n_arcs = (self.n + 1) * SLOTS
        cdef int* members = <int*>self.member_memory.reserve(n_arcs * sizeof(int))
        cdef size_t n_pairs = 0, size = n_sides * sizeof(Side)
        cdef Side* side
        self.sides = <Side*>memset(self.side_memory.reserve(size), 0, size)
        for index in range(n_arcs):
            head = self.arcs[index].head
            if head != NO_HEAD:
                side = &self.sides[2 * head + (dependent_of(index) > head)]
                side.count += 1
                self.arcs[index].rank = side.count
        for index in range(n_sides):
            n_pairs += count_pairs(&self.sides[index])
        cdef float* siblings = <float*>self.sibling_memory.reserve(n_pairs * sizeof(float))
        for index in range(n_sides):
            side = &self.sides[index]
            side.arcs, side.siblings = members, siblings
            members += side.count
            siblings += count_pairs(side)
        for index in range(n_arcs):
            head = self.arcs[index].head
            if head != NO_HEAD:
                side = &self.sides[2 * head + (dependent_of(index) > head)]
                if dependent_of(index) < head:
                    self.arcs[index].rank = side.count + 1 - self.arcs[index].rank
                side.arcs[self.arcs[index].rank - 1] = index
        return 0

    cdef void score_arc(self, int index, PartScorer scorer) noexcept nogil:
        cdef Arc* arc = &self.arcs[index]
        cdef int slot, grandparent, word = dependent_of(index)
        arc.score = scorer.arc(arc.head, word)
        arc.covering = scorer.crossing(arc.head, word, False)
        arc.escaping = scorer.crossing(arc.head, word, True)
        for slot in range(SLOTS):
            grandparent = self.arcs[arc.head * SLOTS + slot].head
            if grandparent == NO_HEAD:
                break
            if grandparent != word:
                arc.grandparents[slot] = scorer.grandparent(grandparent, arc.head, word)

    cdef void score_side(self, int head, bint rightward, PartScorer scorer) noexcept nogil:
        cdef Side* side = &self.sides[2 * head + rightward]
        cdef float* score = side.siblings
        cdef int inner, outer, word, none = self.n + 1
        for outer in range(side.count + 1):
            word = dependent_of(side.arcs[outer]) if outer < side.count else none
            score[0] = scorer.siblings(head, rightward, none, word)
            for inner in range(outer):
                score[inner + 1] = scorer.siblings(
                    head, rightward, dependent_of(side.arcs[inner]), word
                )
            score += outer + 1
