from libc.stdint cimport int64_t, uint64_t


cdef class AttributeHasher:
    cdef readonly Py_ssize_t n_attributes
    # The distinct rewrites; and [attribute, 3]: the number of its rewrite, its piece and its size.
    cdef list rewrites
    cdef const int64_t[:, ::1] attributes

    # Writes the hash of attribute k to hashes[k * stride].
    cdef int hash_word(self, word, uint64_t* hashes, Py_ssize_t stride) except -1


# The hash of a whole word.
cdef uint64_t word_hash(word) except 0
