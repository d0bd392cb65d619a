from libc.stdint cimport int64_t, uint8_t, uint32_t

from slpy._ext.base.buffer cimport Buffer

cdef enum:
    # Templates speak of a head, a dependent and a third word.
    ROLES = 3
    CLASSES = 32


cdef struct Factor:
    # Where its atom is, relative to a word's first; and which of the word's shares it joins.
    int source
    int share
    uint32_t multiplier


cdef struct Family:
    # The shares of three words in `count` templates.
    const uint32_t* head
    const uint32_t* dependent
    const uint32_t* third
    int count


cdef class TemplateHasher:
    cdef tuple arguments
    cdef const uint32_t[:, ::1] atoms
    cdef const uint8_t[::1] classes
    cdef const int64_t[::1] offsets
    cdef const int[::1] family_starts
    cdef readonly Py_ssize_t n_sentences, n_rows, table_size
    cdef const float[::1] votes
    cdef const int64_t[::1] vote_starts
    cdef int n_templates, n_factors
    cdef Factor* factors
    cdef uint32_t* seeds

    # The loaded sentence: its number, first row and length; and the shares of the root, of the
    # words, and of word n + 1, which stands for none.
    cdef Py_ssize_t sentence, start
    cdef int n
    cdef uint32_t* shares
    # Its votes, [dependent - 1, head], or NULL.
    cdef const float* own_votes
    cdef Buffer factor_memory, seed_memory, window_memory, share_memory

    cdef int load(self, Py_ssize_t sentence) except -1 nogil
    cdef uint32_t* fill_window(self) except NULL nogil
    cdef void share_out(self, const uint32_t* atoms, int word) noexcept nogil


cdef inline Family family_of(
    TemplateHasher hasher, int family, int head, int dependent, int third
) noexcept nogil:
    cdef int first = hasher.family_starts[family], width = hasher.n_templates
    cdef const uint32_t* shares = hasher.shares + first
    return Family(
        shares + head * ROLES * width,
        shares + (dependent * ROLES + 1) * width,
        shares + (third * ROLES + 2) * width,
        hasher.family_starts[family + 1] - first,
    )


cdef inline uint32_t hash_of(const Family* family, int template) noexcept nogil:
    """24 bits: a product's lowest ones are poorly mixed."""
    return (family.head[template] + family.dependent[template] + family.third[template]) >> 8


cdef inline int distance_class(int distance) noexcept nogil:
    """From 1 to 7."""
    return min(distance, 5) + (distance > 6) + (distance > 10)
