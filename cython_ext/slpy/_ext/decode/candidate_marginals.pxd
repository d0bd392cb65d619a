cimport cython

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.decode.candidate_viterbi cimport MOST_CANDIDATES, Candidates, CandidateViterbi


cdef struct Beliefs:
    # [candidate]: its probability.
    double marginals[MOST_CANDIDATES]
    # [candidate before, candidate]: the probability of both. The start is candidate 0.
    double pairs[MOST_CANDIDATES][MOST_CANDIDATES]


@cython.final
cdef class CandidateMarginals:
    cdef CandidateViterbi viterbi
    cdef Buffer memory
    # [position], after a run.
    cdef Beliefs* beliefs

    # Reads the scores in the Viterbi's lattice, which a search overwrites, so it must come first.
    # Returns the log of the partition function, with every score multiplied by `scale`.
    cdef double run(
        self, const Candidates* candidates, const float* transitions, double scale
    ) except? -1 nogil

    cdef double _step(
        self, Py_ssize_t position, const Candidates* candidates, const float* transitions,
        double scale,
    ) noexcept nogil
