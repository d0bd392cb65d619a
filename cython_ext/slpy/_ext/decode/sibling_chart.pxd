from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.candidate_graph cimport SLOTS, Arc, CandidateGraph, Side


cdef struct BySlot:
    float[SLOTS] scores


cdef struct Half:
    # A word's arc, and the furthest word that its subtree reaches on one side.
    int arc
    int end


cdef struct Split:
    float score
    int end


cdef class SiblingChart:
    cdef bint single_root
    cdef int n, depth
    cdef const Arc* arcs
    cdef const Side* sides
    cdef BySlot* complete
    cdef BySlot* incomplete
    cdef Half* stack
    cdef Buffer chart_memory, stack_memory

    # Sets chosen[1..n] to the arcs of the best projective tree.
    cdef int decode(self, CandidateGraph graph, int* chosen) except -1 nogil
    cdef inline float half(self, int arc, int end) noexcept nogil
    cdef inline Split join(self, const Side* side, int inner, int arc) noexcept nogil
    cdef inline int count_inner(self, int arc) noexcept nogil
    cdef void attach(self, const Side* side, int arc) noexcept nogil
    cdef inline float finish(self, const Side* side, int arc, int end) noexcept nogil
    cdef inline void extend(self, int head, int end) noexcept nogil
    cdef void push(self, int arc, int end) noexcept nogil
    cdef void trace(self, Half half, int* chosen) noexcept nogil
    cdef int trace_inward(self, const Side* side, int arc, int slot) noexcept nogil
