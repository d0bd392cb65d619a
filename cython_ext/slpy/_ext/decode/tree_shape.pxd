from slpy._ext.base.buffer cimport Buffer


cdef struct Word:
    # Its neighbours among the children on its side of its head. Word n + 1 stands for none.
    int inner
    int outer
    # Its own children, at [rightward].
    int[2] innermost
    int[2] outermost
    # How many arcs escape from under its arc, and from under how many its arc escapes.
    int n_covered
    int n_escapes


cdef class TreeShape:
    cdef int n
    # From 0 to n.
    cdef int* heads
    cdef Word* words
    cdef Buffer head_memory, word_memory

    # Makes room for n words, and copies the heads of words 1 to n unless they are NULL.
    cdef int start(self, const int* heads, int n) except -1 nogil
    # Each fills in its fields of `words`, once the heads are set.
    cdef void link_children(self) noexcept nogil
    cdef void count_crossings(self) noexcept nogil
    cdef void add_child(self, int word, bint rightward) noexcept nogil
