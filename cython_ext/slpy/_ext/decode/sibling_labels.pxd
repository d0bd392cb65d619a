from libc.stdint cimport int32_t, uint8_t

from slpy._ext.base.buffer cimport Buffer


cdef class SiblingDecoder:
    cdef const uint8_t[:, ::1] exclusive
    cdef int n_labels, n, steps_left
    cdef Buffer memory
    cdef uint8_t[::1] blocked
    cdef float* scores
    cdef int32_t* labels
    cdef int32_t* best
    cdef double best_total

    # Room for the scores, [child, label], of the next `decode`. -inf rules a label out.
    cdef float* room_for(self, int n_children) except NULL nogil
    # A label for each child. The next `room_for` overwrites them.
    cdef const int32_t* decode(self) noexcept nogil
    cdef int top_label(self, int child) noexcept nogil
    cdef double choose_greedily(self) noexcept nogil
    cdef void search(self, double total) noexcept nogil
    cdef void search_without(self, int child, double total) noexcept nogil
