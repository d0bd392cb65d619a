from libc.stdint cimport int16_t, int32_t, uint64_t

from slpy._ext.base.system cimport prefetch

cdef enum:
    BUCKET_KEYS = 5


# One cache line. A full bucket spills into the next.
cdef struct Bucket:
    uint64_t keys[BUCKET_KEYS]
    int32_t values[BUCKET_KEYS]  # plus 1
    int16_t count
    int16_t has_spilled


cdef class KeyTable:
    cdef object memory
    cdef Bucket* buckets
    cdef uint64_t n_buckets
    cdef readonly Py_ssize_t size

    cdef int make_room(self, Py_ssize_t n_keys) except -1
    # The key must not be 0. If it is there already, it keeps its value.
    cdef int add(self, uint64_t key, int32_t value) except -1 nogil


cdef inline uint64_t home(KeyTable table, uint64_t key) noexcept nogil:
    return (key >> 32) * table.n_buckets >> 32


cdef inline void fetch_key(KeyTable table, uint64_t key) noexcept nogil:
    prefetch(table.buckets + home(table, key))


cdef inline int32_t find_key(KeyTable table, uint64_t key) noexcept nogil:
    """The key's value, or -1, as for the key 0. Whether it is there decides no branch."""
    cdef uint64_t at = home(table, key)
    cdef const Bucket* bucket
    cdef int32_t found = 0
    cdef int k
    while True:
        bucket = table.buckets + at
        for k in range(BUCKET_KEYS):
            found |= bucket.values[k] & -<int32_t>(bucket.keys[k] == key)
        if (not bucket.has_spilled) | (found != 0):
            return found - 1
        at = at + 1 if at + 1 < table.n_buckets else 0
