cimport cython
from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.decode.candidate_marginals cimport CandidateMarginals
from slpy._ext.decode.candidate_viterbi cimport Candidates, CandidateViterbi


@cython.final
cdef class JointLoss:
    cdef CandidateViterbi viterbi
    cdef CandidateMarginals marginals
    # Places in w: where the transitions start, and the 0 of those that are not listed.
    cdef Py_ssize_t first, unlisted, n_tags

    # `Problem.infer` for the sentence in the Viterbi's lattice. Each first candidate is the gold.
    cdef double infer(
        self, const Candidates* candidates, const float* w, double leeway, Record record
    ) except? -1 nogil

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
