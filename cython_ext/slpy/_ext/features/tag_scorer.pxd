from libc.stdint cimport int8_t, int32_t, int64_t

from slpy._ext.base.difference cimport Difference
from slpy._ext.features.emission cimport Emissions


cdef class TagScorer:
    # n_tags, rounded up to whole vectors, is the width.
    cdef readonly Py_ssize_t n_tags, width, n_weights
    # The second may be None. Its parts are numbered from the first's width.
    cdef Emissions dense, sparse
    cdef tuple arguments
    # Tag t has the parts from part_offsets[t], which ascend.
    cdef const int64_t[::1] part_offsets
    cdef const int32_t[::1] parts
    # [node]: a node's score is its parent's plus one part's. The last n_tags nodes are the tags.
    cdef const int32_t[::1] node_parents, node_parts
    cdef float[::1] part_scores, node_scores
    # Scratch for `subtract`. [part]: 1, -1 or 0; and lists of parts.
    cdef int8_t[::1] signs
    cdef int32_t[::1] gained, lost

    # Hints that this token is about to be scored.
    cdef void fetch_rows(self, Py_ssize_t token, const float* w) noexcept nogil
    # Returns [part] scores, which the caller may change before they are summed.
    cdef float* score_parts(self, Py_ssize_t token, const float* w) noexcept nogil
    # Returns [tag] scores, with minus infinity up to the width.
    cdef float* sum_parts(self, const float* w) noexcept nogil
    # Appends phi(token, gold) - phi(token, other).
    cdef int subtract(
        self, Py_ssize_t token, int32_t gold, int32_t other, Difference d
    ) except -1 nogil
    # Appends the features of one part at a token.
    cdef int add_part(self, Py_ssize_t token, int32_t part, Difference d) except -1 nogil
    cdef int _subtract_block(
        self, Emissions block, int32_t first, Py_ssize_t token, int32_t gold, int32_t other,
        Difference d,
    ) except -1 nogil
    cdef Py_ssize_t _signed_parts(
        self, int32_t tag, int32_t first, int32_t stop, int32_t* found
    ) noexcept nogil
    cdef void _add_signs(self, int32_t tag, int8_t sign) noexcept nogil
