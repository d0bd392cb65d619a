"""The score of each joint tag for a token: a bias of its own, plus the scores of its parts.

Tags that begin with the same parts share that sum, so a tag costs about two additions. The weights
are those of the dense block of parts, those of the sparse block, and then the biases.
"""

cimport cython

from slpy._ext.base.difference cimport Term
from slpy._ext.base.vector cimport padded

import numpy as np


@cython.final
cdef class TagScorer:
    """Scores the tokens that its one or two blocks are bound to. Threads need one each."""

    def __init__(self, blocks, part_offsets, parts, node_parents, node_parts):
        self.arguments = blocks, part_offsets, parts, node_parents, node_parts
        self.dense, self.sparse = blocks[0], blocks[1] if len(blocks) > 1 else None
        self.part_offsets, self.parts = part_offsets, parts
        self.node_parents, self.node_parts = node_parents, node_parts
        self.n_tags = len(part_offsets) - 1
        self.width = padded(self.n_tags)
        self.n_weights = sum([block.n_weights for block in blocks]) + self.n_tags
        n_parts = sum([block.width for block in blocks])
        self.part_scores, self.signs = np.zeros(n_parts, np.float32), np.zeros(n_parts, np.int8)
        self.gained, self.lost = np.zeros((2, n_parts), np.int32)
        self.node_scores = np.full(len(node_parts) - self.n_tags + self.width, -np.inf, np.float32)
        self.node_scores[0] = 0  # the root

    def __reduce__(self):
        return TagScorer, self.arguments

    cdef void fetch_rows(self, Py_ssize_t token, const float* w) noexcept nogil:
        self.dense.fetch_rows(token, w)
        if self.sparse is not None:
            self.sparse.fetch_rows(token, w + self.dense.n_weights)

    cdef float* score_parts(self, Py_ssize_t token, const float* w) noexcept nogil:
        cdef float* scores = &self.part_scores[0]
        self.dense.score(token, w, scores)
        if self.sparse is not None:
            self.sparse.score(token, w + self.dense.n_weights, scores + self.dense.width)
        return scores

    cdef float* sum_parts(self, const float* w) noexcept nogil:
        cdef const float* biases = w + self.n_weights - self.n_tags
        cdef const float* scores = &self.part_scores[0]
        cdef const int32_t* parents = &self.node_parents[0]
        cdef const int32_t* parts = &self.node_parts[0]
        cdef float* sums = &self.node_scores[0]
        cdef Py_ssize_t k, n_nodes = self.node_parts.shape[0], first_tag = n_nodes - self.n_tags
        for k in range(1, first_tag):
            sums[k] = sums[parents[k]] + scores[parts[k]]
        for k in range(first_tag, n_nodes):
            sums[k] = sums[parents[k]] + scores[parts[k]] + biases[k - first_tag]
        return sums + first_tag

    cdef int subtract(
        self, Py_ssize_t token, int32_t gold, int32_t other, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t biases = self.n_weights - self.n_tags
        cdef Term* terms = d.room_for(2)
        terms[0], terms[1] = Term(biases + gold, 1), Term(biases + other, -1)
        d.size += 2
        self._add_signs(gold, 1)
        self._add_signs(other, -1)
        self._subtract_block(self.dense, 0, token, gold, other, d)
        if self.sparse is not None:
            self._subtract_block(self.sparse, self.dense.width, token, gold, other, d)
        self._add_signs(gold, -1)
        self._add_signs(other, 1)
        return 0

    cdef int add_part(self, Py_ssize_t token, int32_t part, Difference d) except -1 nogil:
        cdef int32_t first = self.dense.width, own = part - first, shift = self.dense.n_weights
        self.signs[part] = 1
        if part < first:
            self.dense.subtract_full_rows(token, &part, 1, NULL, 0, 0, d)
            self.dense.subtract_short_rows(token, &self.signs[0], 0, d)
        else:
            self.sparse.subtract_full_rows(token, &own, 1, NULL, 0, shift, d)
            self.sparse.subtract_short_rows(token, &self.signs[first], shift, d)
        self.signs[part] = 0
        return 0

    cdef int _subtract_block(
        self, Emissions block, int32_t first, Py_ssize_t token, int32_t gold, int32_t other,
        Difference d,
    ) except -1 nogil:
        cdef int32_t stop = first + block.width
        cdef Py_ssize_t n_gained = self._signed_parts(gold, first, stop, &self.gained[0])
        cdef Py_ssize_t n_lost = self._signed_parts(other, first, stop, &self.lost[0])
        cdef int32_t shift = self.dense.n_weights if first else 0
        if n_gained or n_lost:
            block.subtract_full_rows(
                token, &self.gained[0], n_gained, &self.lost[0], n_lost, shift, d
            )
            block.subtract_short_rows(token, &self.signs[first], shift, d)
        return 0

    cdef Py_ssize_t _signed_parts(
        self, int32_t tag, int32_t first, int32_t stop, int32_t* found
    ) noexcept nogil:
        """List a tag's parts in one block that the other tag lacks, and count them."""
        cdef Py_ssize_t k, count = 0
        for k in range(self.part_offsets[tag], self.part_offsets[tag + 1]):
            if first <= self.parts[k] < stop and self.signs[self.parts[k]]:
                found[count] = self.parts[k] - first
                count += 1
        return count

    cdef void _add_signs(self, int32_t tag, int8_t sign) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.part_offsets[tag], self.part_offsets[tag + 1]):
            self.signs[self.parts[k]] += sign
