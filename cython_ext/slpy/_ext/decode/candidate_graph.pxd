from slpy._ext.base.buffer cimport Buffer

cdef enum:
    # The most candidate heads that a word may have: a score for each fills one AVX vector.
    SLOTS = 8
    NO_HEAD = -1


cdef class PartScorer:
    # While this is set, scores are not used: the parts will soon be asked for again.
    cdef bint is_prefetching
    cdef float arc(self, int head, int dependent) noexcept nogil
    cdef float grandparent(self, int grandparent, int head, int dependent) noexcept nogil
    # Neighbours among the children on one side of a head. Word n + 1 stands for none, before the
    # innermost child and after the outermost.
    cdef float siblings(self, int head, bint rightward, int inner, int outer) noexcept nogil
    # Arcs cross where one covers a word whose own arc escapes from under it. Each is charged.
    cdef float crossing(self, int head, int dependent, bint escapes) noexcept nogil


cdef struct Arc:
    int head
    # Its place on its side of the head, from 1 for the innermost.
    int rank
    float score
    float covering
    float escaping
    # By the slot of the head's own arc.
    float[SLOTS] grandparents


cdef struct Side:
    # The arcs that may leave a head in one direction, from the inside out.
    int* arcs
    int count
    float* siblings


cdef inline float sibling_score(const Side* side, int inner, int outer) noexcept nogil:
    """By rank, where 0 and count + 1 stand for none."""
    return side.siblings[outer * (outer - 1) // 2 + inner]


cdef inline int dependent_of(int arc) noexcept nogil:
    return <unsigned>arc // SLOTS


cdef inline int slot_of(int arc) noexcept nogil:
    return <unsigned>arc % SLOTS


cdef class CandidateGraph:
    cdef int n
    # At dependent * SLOTS + slot. A word's unused slots come last, and have NO_HEAD.
    cdef Arc* arcs
    # At 2 * head + rightward.
    cdef Side* sides
    cdef Buffer arc_memory, side_memory, member_memory, sibling_memory

    cdef int build(self, const int* candidates, int n, PartScorer scorer) except -1 nogil
    cdef int group_by_side(self) except -1 nogil
    cdef void score_word(self, int word, PartScorer scorer) noexcept nogil
    cdef void score_arc(self, int index, PartScorer scorer) noexcept nogil
    cdef void score_side(self, int head, bint rightward, PartScorer scorer) noexcept nogil
