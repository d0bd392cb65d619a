cimport cython
from libc.stdint cimport int32_t, uint16_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.candidate_viterbi cimport Candidates, CandidateViterbi
from slpy._ext.features.tag_scorer cimport TagScorer


@cython.final
cdef class JointSearch:
    cdef TagScorer scorer
    cdef CandidateViterbi viterbi
    cdef const int32_t[:, ::1] labels
    cdef float margin
    cdef readonly Py_ssize_t n_weights
    cdef tuple arguments
    # [position]: the sentence's candidates. Their scores are in the Viterbi's columns.
    cdef Candidates* candidates
    cdef Buffer memory
    # [tag], scratch.
    cdef uint16_t[::1] found
    cdef float[::1] zeros

    cdef int begin(self, Py_ssize_t length) except -1 nogil
    cdef void choose(
        self, Py_ssize_t position, const float* scores, int32_t kept, float margin
    ) noexcept nogil
    cdef void take(
        self, Py_ssize_t position, const float* scores, int32_t kept, Py_ssize_t count
    ) noexcept nogil
    cdef const int32_t* finish(self, const float* w) noexcept nogil
    cdef float* score(self, Py_ssize_t token, const float* w, const int32_t* given) noexcept nogil
    cdef const int32_t* search(
        self, Py_ssize_t start, Py_ssize_t stop, const float* w, const int32_t* given,
        float* kept,
    ) except NULL nogil
    cdef int _check(
        self, const float[::1] w, Py_ssize_t start, Py_ssize_t stop, const int32_t[:, ::1] given
    ) except -1
