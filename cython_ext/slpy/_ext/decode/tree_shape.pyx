"""What follows from a sentence's heads: each word's siblings and children, and crossing arcs."""

cimport cython
from libc.string cimport memcpy


@cython.final
cdef class TreeShape:
    def __cinit__(self):
        self.head_memory, self.word_memory = Buffer(), Buffer()

    cdef int start(self, const int* heads, int n) except -1 nogil:
        self.n = n
        self.heads = <int*>self.head_memory.reserve((n + 1) * sizeof(int))
        self.words = <Word*>self.word_memory.reserve((n + 1) * sizeof(Word))
        self.heads[0] = n + 1
        if heads != NULL:
            memcpy(self.heads + 1, heads, n * sizeof(int))
        return 0

    cdef void link_children(self) noexcept nogil:
        cdef int word, side
        for word in range(self.n + 1):
            for side in range(2):
                self.words[word].innermost[side] = self.words[word].outermost[side] = self.n + 1
        for word in range(1, self.n + 1):
            if word > self.heads[word]:
                self.add_child(word, True)
        for word in range(self.n, 0, -1):
            if word < self.heads[word]:
                self.add_child(word, False)

    cdef void add_child(self, int word, bint rightward) noexcept nogil:
        cdef Word* head = &self.words[self.heads[word]]
        cdef int inner = head.outermost[rightward], none = self.n + 1
        self.words[word].inner, self.words[word].outer = inner, none
        if inner == none:
            head.innermost[rightward] = word
        else:
            self.words[inner].outer = word
        head.outermost[rightward] = word

    cdef void count_crossings(self) noexcept nogil:
        cdef int word, left, right, covered
        for word in range(1, self.n + 1):
            self.words[word].n_covered = self.words[word].n_escapes = 0
        for word in range(1, self.n + 1):
            left, right = min(word, self.heads[word]), max(word, self.heads[word])
            for covered in range(left + 1, right):
                if not left <= self.heads[covered] <= right:
                    self.words[word].n_covered += 1
                    self.words[covered].n_escapes += 1
