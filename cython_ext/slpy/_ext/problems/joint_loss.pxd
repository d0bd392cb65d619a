cimport cython
from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference
from slpy._ext.decode.candidate_marginals cimport CandidateMarginals
from slpy._ext.decode.candidate_viterbi cimport Candidates, CandidateViterbi
from slpy._ext.features.tag_scorer cimport TagScorer


@cython.final
cdef class JointLoss:
    cdef TagScorer scorer
    cdef CandidateViterbi viterbi
    cdef CandidateMarginals marginals
    # Places in w: where the transitions start, and the 0 of those that are not listed.
    cdef Py_ssize_t first, unlisted, n_tags
    # Each position has so many numbers: one for each tag, and one for each of the tags' parts.
    cdef Py_ssize_t stride
    # [tag] and [part], scratch.
    cdef double[::1] potentials, part_values

    # The loss of one position by the [tag] scores that the scorer has just given.
    # It adds to the record.
    cdef double infer_alone(
        self, Py_ssize_t position, const float* scores, int32_t gold, const float* w,
        double leeway, Record record,
    ) except? -1 nogil

    # `Problem.infer` for the sentence in the Viterbi's lattice. Each first candidate is the gold.
    # It too adds to the record.
    cdef double infer(
        self, const Candidates* candidates, const float* w, double leeway, Record record
    ) except? -1 nogil

    cdef int subtract(
        self, Py_ssize_t start, const int32_t* gold, int32_t number, Difference d
    ) except -1 nogil

    cdef int _list_tags(
        self, Py_ssize_t position, const Candidates* own, double floor, Record record
    ) except -1 nogil
    cdef int _list_steps(
        self, Py_ssize_t position, const Candidates* own, double floor, const float* w,
        Record record,
    ) except -1 nogil
    cdef int _list_step(
        self, int32_t previous, int32_t tag, double value, const float* w, Record record
    ) except -1 nogil
