# Throughout the parser, words are numbered from 1 and 0 is the root.

from cpython.exc cimport PyErr_CheckSignals


cdef inline int allow_interrupt(int n) except -1 nogil:
    """For the outer loop over a sentence of n words, if that is enough to take a while."""
    if n > 200:
        with gil:
            PyErr_CheckSignals()
    return 0


cdef class TreeDecoder:
    cdef readonly bint single_root
    # Sets heads[1..n], given each arc's score at scores[dependent * (n + 1) + head].
    cdef int decode(self, const float* scores, int n, int* heads) except -1 nogil
