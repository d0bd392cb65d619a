"""The sparse vector d = phi(gold) - phi(output), and its arithmetic with the weights.

A task only lists the terms of d. The arithmetic is written once, here, and a flat list of indices
lets the CPU overlap the cache misses that dominate it.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from slpy._ext.base.system cimport prefetch


cdef inline double swap_dot(Swap swap, const float* w) noexcept nogil:
    cdef const float* gained = w + swap.gained
    cdef const float* lost = w + swap.lost
    cdef double total = 0
    cdef float short_total = 0
    cdef Py_ssize_t k
    if swap.values:
        for k in range(swap.count):
            total += <double>(gained[swap.rows[k]] - lost[swap.rows[k]]) * swap.values[k]
        return total
    for k in range(swap.count):
        short_total += gained[swap.rows[k]] - lost[swap.rows[k]]
    return short_total


@cython.final
cdef class Difference(Buffer):
    """A sparse vector as lists of terms and swaps, in which an index may repeat."""

    def __cinit__(self):
        self.swap_memory, self.table = Buffer(), Buffer()

    cdef void clear(self) noexcept nogil:
        self.size = self.n_swaps = 0

    cdef Term* room_for(self, Py_ssize_t count) except NULL nogil:
        if (self.size + count) * sizeof(Term) >= self.capacity:
            self.terms = <Term*>self.reserve((self.size + count) * sizeof(Term))
        return self.terms + self.size

    cdef int add_swap(self, Swap swap) except -1 nogil:
        self.n_swaps += 1
        if self.n_swaps * sizeof(Swap) > self.swap_memory.capacity:
            self.swaps = <Swap*>self.swap_memory.reserve(self.n_swaps * sizeof(Swap))
        self.swaps[self.n_swaps - 1] = swap
        prefetch(swap.rows)
        prefetch(swap.rows + swap.count - 1)
        return 0

    cdef int flatten(self) except -1 nogil:
        cdef Swap swap
        cdef Term* terms
        cdef Py_ssize_t s, k
        cdef float value
        for s in range(self.n_swaps):
            swap = self.swaps[s]
            terms = self.room_for(2 * swap.count)
            for k in range(swap.count):
                value = swap.values[k] if swap.values else 1
                terms[2 * k] = Term(swap.rows[k] + swap.gained, value)
                terms[2 * k + 1] = Term(swap.rows[k] + swap.lost, -value)
            self.size += 2 * swap.count
        self.n_swaps = 0
        return 0

    cdef double dot(self, const float* w) noexcept nogil:
        cdef const Term* terms = self.terms
        cdef double even = 0, odd = 0
        cdef Py_ssize_t k
        for k in range(self.n_swaps):
            even += swap_dot(self.swaps[k], w)
        for k in range(0, self.size - 1, 2):
            even += <double>w[terms[k].index] * terms[k].value
            odd += <double>w[terms[k + 1].index] * terms[k + 1].value
        if self.size & 1:
            even += <double>w[terms[self.size - 1].index] * terms[self.size - 1].value
        return even + odd

    cdef void add_to(self, float* w, double step) noexcept nogil:
        cdef const Term* terms = self.terms
        cdef float scale = <float>step
        cdef Py_ssize_t k
        for k in range(self.n_swaps):
            add_swap_to(self.swaps[k], w, scale)
        for k in range(self.size):
            w[terms[k].index] += scale * terms[k].value

    cdef double squared_norm(self) except -1 nogil:
        # Repeats are merged in a hash table that fits the first cache, as w would not.
        cdef int bits = 4
        cdef Py_ssize_t n_listed = self.size, n_swaps = self.n_swaps
        self.flatten()
        while (<Py_ssize_t>1 << bits) < 4 * self.size:
            bits += 1
        cdef size_t slot, mask = (<size_t>1 << bits) - 1
        cdef Term* table = <Term*>self.table.reserve(sizeof(Term) << bits)
        cdef double total = 0, value
        cdef int32_t key
        cdef Py_ssize_t k
        memset(table, 0, sizeof(Term) << bits)
        for k in range(self.size):
            key, value = self.terms[k].index + 1, self.terms[k].value
            slot = (<uint32_t>key * 0x9E3779B1U) >> (32 - bits)
            while table[slot].index != 0 and table[slot].index != key:
                slot = (slot + 1) & mask
            total += value * (value + 2 * table[slot].value)
            table[slot].index = key
            table[slot].value += <float>value
        self.size, self.n_swaps = n_listed, n_swaps  # swaps are the quicker form to step by
        return max(total, 0)
