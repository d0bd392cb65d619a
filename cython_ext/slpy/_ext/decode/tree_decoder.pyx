"""The interface of the arc-factored decoders, which see scores and know no features."""

import numpy as np


cdef class TreeDecoder:
    """Gives each word its best head, tree or not. Subclasses find the best tree."""

    def __init__(self, bint single_root=False):
        self.single_root = single_root

    def __reduce__(self):
        return type(self), (self.single_root,)

    cdef int decode(self, const float* scores, int n, int* heads) except -1 nogil:
        cdef const float* row
        cdef int word, head, best
        for word in range(1, n + 1):
            row, best = scores + word * (n + 1), 0
            for head in range(1, n + 1):
                if row[head] > row[best] and head != word:
                    best = head
            heads[word] = best
        return 0

    def best_heads(self, const float[:, ::1] scores):
        """The heads of words 1 to n, from scores[dependent, head] of shape (n + 1, n + 1)."""
        if not 2 <= scores.shape[0] == scores.shape[1]:
            raise ValueError("the scores must be square, for the root and at least one word")
        heads = np.zeros(scores.shape[0], np.int32)
        cdef int[::1] view = heads
        self.decode(&scores[0, 0], scores.shape[0] - 1, &view[0])
        return heads[1:]
