from libc.stdint cimport int32_t, int64_t, uint16_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.difference cimport Difference, Swap, Term

cdef enum:
    HELD_SWAPS = 64
    HELD_TERMS = 4096
    PLACE_BITS = 12
    N_PLACES = 4096
    SKETCH_BITS = 8
    SKETCH_SIZE = 256


cdef struct ScaledSwap:
    Swap swap
    double step


cdef class StepLog:
    cdef int32_t[:, ::1] rings
    cdef int64_t[:, ::1] counters
    cdef Py_ssize_t process, first_reader
    # What this process has logged and not yet put in its ring is backlog[start:stop].
    cdef Buffer backlog_memory
    cdef int32_t* backlog
    cdef Py_ssize_t start, stop
    # Positions in its log: the end, and how far the ring is known to have room.
    cdef int64_t appended, room_until
    # NULL, or what the weights would be without the changes that are not yet logged.
    cdef float* logged
    # The change of the visit under way.
    cdef ScaledSwap swaps[HELD_SWAPS]
    cdef Term terms[HELD_TERMS]
    cdef Py_ssize_t n_swaps, n_terms
    # By an index's hash, where it may be among those terms. A collision only misses a merge.
    cdef uint16_t places[N_PLACES]

    # Logs w += step * d. It is held back until `end_visit`: an example's outputs share most of
    # their mistakes, so most of their terms can be merged.
    cdef int append(self, Difference d, double step) except -1 nogil
    cdef int end_visit(self) except -1 nogil
    # Instead of its steps, logs `factor` times the change from `logged` to w in a range.
    cdef int append_changes(
        self, const float* w, Py_ssize_t start, Py_ssize_t stop, float factor
    ) except -1 nogil
    # Publishes what fits in the ring, and says whether that was all.
    cdef bint flush(self) noexcept nogil
    # Adds `factor` times a writer's published changes to w, up to position `until` in its log.
    # Says whether it got that far. Unless `sketch` is NULL, the changes are also added to it: it is
    # a count sketch, as SKETCH_SIZE sums to add and as many to subtract.
    cdef bint replay(
        self, Py_ssize_t writer, int64_t until, float* w, float factor, float* sketch
    ) noexcept nogil
    cdef bint has_news(self, Py_ssize_t writer) noexcept nogil

    cdef void _merge(self, const Term* terms, Py_ssize_t count, float step) noexcept nogil
    cdef int _write_terms(self) except -1 nogil
    cdef int _write_swap(self, Swap swap, float step) except -1 nogil
    cdef int32_t* _extend(self, Py_ssize_t count) except NULL nogil
