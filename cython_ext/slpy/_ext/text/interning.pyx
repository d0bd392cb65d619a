"""Numbers the distinct texts among slices, so that a Python string is made once for each."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from slpy._ext.base.system cimport prefetch
from slpy._ext.text.slices cimport Positions

import numpy as np

cdef enum:
    LOOKAHEAD = 16

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15
cdef const char* MASKS = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"


cdef inline uint64_t load(const char* text, int64_t at, int64_t end, int64_t size) noexcept nogil:
    """Up to eight bytes of text[at:end] as one word, padded with zeros."""
    cdef uint64_t word = 0, mask
    if at + 8 > size:
        memcpy(&word, text + at, end - at)
        return word
    memcpy(&word, text + at, 8)
    memcpy(&mask, MASKS + 8 - min(end - at, 8), 8)
    return word & mask


cdef struct Slot:
    uint64_t hash
    int32_t length
    int32_t number  # the string's id plus 1; 0 in a free slot


@cython.final
cdef class Interner:
    """An open hash table of slices. Up to eight bytes, equal hashes mean equal text."""

    cdef const char* text
    cdef int64_t size
    cdef Slot[::1] slots
    cdef int64_t[::1] starts
    cdef int shift
    cdef int32_t n_strings

    def __init__(self, bytes data, int64_t most):
        self.text, self.size = data, len(data)
        self.starts = np.empty(most, np.int64)
        self.allocate(10)

    cdef allocate(self, int bits):
        self.slots = np.zeros(1LL << bits, "u8,i4,i4")
        self.shift = 64 - bits

    cdef grow(self):
        cdef Slot[::1] old = self.slots
        cdef int64_t i, place
        self.allocate(64 - self.shift + 2)
        for i in range(old.shape[0]):
            if old[i].number:
                place = old[i].hash >> self.shift
                while self.slots[place].number:
                    place = (place + 1) & (self.slots.shape[0] - 1)
                self.slots[place] = old[i]

    cdef inline uint64_t prepare(self, int64_t at, int64_t end) noexcept nogil:
        """A slice's hash. Its slot is on the way to the cache by the time it is looked up."""
        cdef uint64_t hash = 0
        while at < end:
            hash = (hash ^ (hash >> 29) ^ load(self.text, at, end, self.size)) * GOLDEN_RATIO
            at += 8
        prefetch(&self.slots[hash >> self.shift])
        return hash

    cdef inline int32_t id_of(self, uint64_t hash, int64_t start, int64_t end) noexcept nogil:
        cdef int64_t length = end - start, place
        cdef Slot* slot
        place = hash >> self.shift
        while True:
            slot = &self.slots[place]
            if not slot.number:
                self.starts[self.n_strings] = start
                self.n_strings += 1
                slot[0] = Slot(hash, length, self.n_strings)
                return slot.number - 1
            if slot.hash == hash and slot.length == length and (
                length <= 8
                or memcmp(self.text + start, self.text + self.starts[slot.number - 1], length) == 0
            ):
                return slot.number - 1
            place = (place + 1) & (self.slots.shape[0] - 1)


def intern(bytes data, Positions starts, Positions ends):
    """An id for each slice, and the distinct strings in order of first use."""
    cdef Interner interner = Interner(data, starts.shape[0])
    cdef list strings = []
    cdef int64_t n = starts.shape[0], i
    cdef uint64_t[LOOKAHEAD] hashes
    ids = np.empty(starts.shape[0], np.int32)
    cdef int32_t[::1] out = ids
    for i in range(min(LOOKAHEAD, n)):
        hashes[i] = interner.prepare(starts[i], ends[i])
    for i in range(n):
        out[i] = interner.id_of(hashes[i % LOOKAHEAD], starts[i], ends[i])
        if i + LOOKAHEAD < n:
            hashes[i % LOOKAHEAD] = interner.prepare(starts[i + LOOKAHEAD], ends[i + LOOKAHEAD])
        if out[i] == len(strings):
            strings.append(interner.text[starts[i]:ends[i]].decode("utf-8"))
            if 2 * interner.n_strings > interner.slots.shape[0]:
                interner.grow()
    return ids, strings


def first_repeat(const int32_t[::1] ids, Positions offsets, int64_t n_ids):
    """The first position whose id came earlier in the same run, or -1."""
    cdef int64_t[::1] last_run = np.full(n_ids, -1, np.int64)
    cdef int64_t run, i
    for run in range(offsets.shape[0] - 1):
        for i in range(offsets[run], offsets[run + 1]):
            if last_run[ids[i]] == run:
                return i
            last_run[ids[i]] = run
    return -1
