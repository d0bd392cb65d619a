cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t

from slpy._ext.base.buffer cimport Buffer

cdef enum:
    MOST_CANDIDATES = 7


# The labels that one position may take. There is at least one.
cdef struct Candidates:
    uint16_t count
    uint16_t labels[MOST_CANDIDATES]


cdef struct Column:
    # [candidate]: its score, and after a search that of the best path which ends in it.
    float scores[MOST_CANDIDATES]
    # [candidate]: the one before it on that path.
    uint8_t before[MOST_CANDIDATES]


@cython.final
cdef class CandidateViterbi:
    # A transition's score is a sum over one or more views of the two labels. In view v, it lies at
    # places[rows[previous, v] + cells[label, v]]. The last of `rows` is the start.
    cdef const int32_t[::1] places
    cdef const int32_t[:, ::1] rows, cells
    cdef Buffer memory
    cdef Column* columns
    cdef int32_t* path
    cdef Py_ssize_t length

    # Where to write the candidates' scores at `length` positions, for the next search.
    cdef Column* lattice(self, Py_ssize_t length) except NULL nogil
    cdef int32_t place(self, Py_ssize_t previous, Py_ssize_t label, Py_ssize_t view) noexcept nogil
    cdef float step(
        self, Py_ssize_t previous, Py_ssize_t label, const float* transitions
    ) noexcept nogil
    # Leaves the best labels in `path`.
    cdef void search(self, const Candidates* candidates, const float* transitions) noexcept nogil


# Adds to the labels that are there the best others among `found`, as far as there is room.
cdef void add_best(
    Candidates* candidates, const float* scores, const uint16_t* found, Py_ssize_t n_found
) noexcept nogil
