from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.candidate_graph cimport Arc, CandidateGraph, Side
from slpy._ext.decode.sibling_chart cimport SiblingChart


cdef class TreeSearch:
    cdef readonly bint single_root
    cdef readonly int max_sweeps
    cdef SiblingChart chart
    cdef int n
    cdef const Arc* arcs
    cdef const Side* sides
    # The tree so far: each word's arc, and its head.
    cdef int* chosen
    cdef int* heads
    cdef Buffer memory

    # Sets heads[1..n].
    cdef int decode(self, CandidateGraph graph, int* heads) except -1 nogil
    # The same, but only by moves from the tree in heads[1..n], whose arcs must be candidates.
    cdef int improve(self, CandidateGraph graph, int* heads) except -1 nogil
    # After a search: what an arc adds to the tree found, in the place of its dependent's own arc.
    cdef float local_score(self, int arc) noexcept nogil
    cdef int load(self, CandidateGraph graph, int* heads) except -1 nogil
    cdef int climb(self) except -1 nogil
    cdef bint move(self, int word) noexcept nogil
    cdef bint descends_from(self, int word, int ancestor) noexcept nogil
    cdef inline bint is_chosen(self, int arc) noexcept nogil
    cdef float family_score(self, int arc) noexcept nogil
    cdef float crossing_score(self, int arc) noexcept nogil
