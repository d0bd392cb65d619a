from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Buffer


cdef struct Term:
    int32_t index
    float value


# Many terms at once: for each k, values[k] at rows[k] + gained and minus that at rows[k] + lost.
# NULL values are all 1. This is what a change of label does to an item's features.
cdef struct Swap:
    const int32_t* rows
    const float* values
    int32_t count
    int32_t gained
    int32_t lost


cdef inline void add_swap_to(Swap swap, float* w, float scale) noexcept nogil:
    cdef float* gained = w + swap.gained
    cdef float* lost = w + swap.lost
    cdef float step
    cdef Py_ssize_t k, row
    for k in range(swap.count):
        row, step = swap.rows[k], scale * swap.values[k] if swap.values else scale
        gained[row] += step
        lost[row] -= step


cdef class Difference(Buffer):
    cdef Term* terms
    cdef Py_ssize_t size
    cdef Swap* swaps
    cdef Py_ssize_t n_swaps
    cdef Buffer swap_memory, table
    cdef void clear(self) noexcept nogil
    # Where to write up to `count` more terms; add the number written to `size`.
    cdef Term* room_for(self, Py_ssize_t count) except NULL nogil
    # The swap's arrays are not copied.
    cdef int add_swap(self, Swap swap) except -1 nogil
    # Turns the swaps into terms.
    cdef int flatten(self) except -1 nogil
    cdef double dot(self, const float* w) noexcept nogil
    cdef void add_to(self, float* w, double step) noexcept nogil
    cdef double squared_norm(self) except -1 nogil
