cimport cython
from libc.stdint cimport int32_t, uint16_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.decode.forward_backward cimport ForwardBackward
from slpy._ext.features.emission cimport Emissions


# The labels that a position keeps, and their probabilities.
cdef struct Kept:
    uint16_t* labels
    double* probabilities
    Py_ssize_t count
    # The first so many are likely. The others are kept only for being so many.
    Py_ssize_t n_likely


@cython.final
cdef class ChainLoss:
    cdef Emissions emissions
    cdef ForwardBackward chain
    # [2 positions, label], the memory of two Kepts; and [label], scratch.
    cdef uint16_t[:, ::1] labels
    cdef double[:, ::1] probabilities
    cdef double[::1] steps

    # `Problem.infer` for the sentence of tokens from `start`, whose labels are `gold`.
    cdef double infer(
        self, Py_ssize_t start, Py_ssize_t length, const int32_t* gold, const float* w,
        double leeway, Record record,
    ) except? -1 nogil

    cdef int _list_parts(self, const int32_t* gold, double floor, Record record) except -1 nogil
    cdef void _keep(self, Py_ssize_t position, double floor, Kept* kept) noexcept nogil
    cdef int _step(
        self, Py_ssize_t position, int32_t previous, double probability, Kept* kept,
        Py_ssize_t count, Record record,
    ) except -1 nogil
