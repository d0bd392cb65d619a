"""A map from well-mixed 64-bit keys to numbers, in which a lookup reads one cache line."""

cimport cython

import numpy as np


@cython.final
cdef class KeyTable:
    def __init__(self):
        self.make_room(1024)

    cdef int make_room(self, Py_ssize_t n_keys) except -1:
        cdef Bucket* old = self.buckets
        cdef uint64_t n_old = self.n_buckets, at
        cdef int k
        self.n_buckets = max(n_keys, self.size) // 2 + 2  # at two a bucket, few spill
        _keeps_old_buckets_alive = self.memory
        self.memory = np.zeros((self.n_buckets + 1) * sizeof(Bucket), np.uint8)
        cdef unsigned char[::1] memory = self.memory
        self.buckets, self.size = <Bucket*>((<size_t>&memory[0] + 63) // 64 * 64), 0
        with nogil:
            for at in range(n_old):
                for k in range(old[at].count):
                    self.add(old[at].keys[k], old[at].values[k] - 1)
        return 0

    cdef int add(self, uint64_t key, int32_t value) except -1 nogil:
        cdef uint64_t at = home(self, key)
        cdef Bucket* bucket
        if find_key(self, key) >= 0:
            return 0
        while self.buckets[at].count == BUCKET_KEYS:
            self.buckets[at].has_spilled = True
            at = at + 1 if at + 1 < self.n_buckets else 0
        bucket = self.buckets + at
        bucket.keys[bucket.count], bucket.values[bucket.count] = key, value + 1
        bucket.count += 1
        self.size += 1
        if 3 * <uint64_t>self.size > 2 * BUCKET_KEYS * self.n_buckets:
            with gil:
                self.make_room(2 * self.size)
        return 0
