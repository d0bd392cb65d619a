from libc.stdint cimport uint32_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.difference cimport Difference
from slpy._ext.decode.candidate_graph cimport PartScorer
from slpy._ext.features.tree_templates cimport Family, TemplateHasher


cdef struct Span:
    # A bit for each class of word that occurs between a head and its dependent, and that recurs.
    uint32_t occurring
    uint32_t recurring


cdef class PartFeatures(PartScorer):
    cdef TemplateHasher hasher
    cdef uint32_t mask
    # The places in `w` of the arcs that are being fetched.
    cdef uint32_t* places
    cdef Buffer place_memory
    # A part's features are summed under `w`. If that is NULL, they go to `d` with `value`.
    cdef const float* w
    cdef Difference d
    cdef float value

    # Sends the features of the next few parts to `d`.
    cdef int collect(self, float value) except -1 nogil
    # Sets scores[head] for the heads from `first` to `last`, the dependent itself aside.
    cdef void score_heads(self, int dependent, int first, int last, float* scores) noexcept nogil
    cdef inline void fetch_arc(self, int head, int dependent, uint32_t* places) noexcept nogil
    cdef inline float sum_arc(self, int head, int dependent, const uint32_t* places) noexcept nogil
    cdef inline void fetch(self, Family family, uint32_t code) noexcept nogil
    cdef inline float visit(self, Family family, const uint32_t* codes, int n_codes) noexcept nogil
    cdef void add_terms(self, Family family, const uint32_t* codes, int n_codes) noexcept nogil
    cdef inline float vote(self, int head, int dependent) noexcept nogil
    cdef inline void widen(self, Span* span, int word) noexcept nogil
    cdef inline float between(self, int head, int dependent, Span span) noexcept nogil
