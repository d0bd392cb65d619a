from libc.stdint cimport int32_t

from slpy._ext.decode.viterbi cimport Viterbi
from slpy._ext.features.emission cimport Emissions


# Fills the Viterbi's lattice. Where `fixed` is not NULL or -1, it is the only label allowed.
cdef int score_sentence(
    Emissions emissions,
    const float* w,
    Py_ssize_t start,
    Py_ssize_t stop,
    Viterbi viterbi,
    const int32_t* fixed,
) except -1 nogil
