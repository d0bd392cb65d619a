"""Scores that a user gives a decoder: checked as they are copied, with FORBIDDEN for -inf."""

cimport cython
from libc.stdint cimport int64_t

from slpy._ext.decode.viterbi cimport Viterbi

import numpy as np

from slpy._ext.decode import viterbi
from slpy.base.errors import DataError

cdef float FORBIDDEN = viterbi.FORBIDDEN
# No sum of such scores comes near FORBIDDEN.
cdef float LARGEST = 1e18


@cython.final
cdef class DenseChain:
    """A Viterbi with a score for every transition.

    No Python code runs between loading the scores and reading the path, so threads may share one.
    """

    cdef Viterbi search
    # [previous label or the start, label], and [label].
    cdef float[:, ::1] steps
    cdef float[::1] ends
    cdef const float[::1] zeros

    def __init__(self, Py_ssize_t n_labels):
        labels = np.tile(np.arange(n_labels, dtype=np.uint16), n_labels + 1)
        self.search = Viterbi(np.arange(n_labels + 2, dtype=np.int64) * n_labels, labels)
        self.steps = np.zeros((n_labels + 1, n_labels), np.float32)
        self.ends, self.zeros = np.zeros((2, n_labels), np.float32)

    def best_labels(
        self,
        const float[:, ::1] emissions,
        const float[:, ::1] transitions,
        const float[::1] start,
        const float[::1] end,
    ):
        """The caller has checked the shapes. `start` and `end` may be None."""
        cdef Py_ssize_t n = self.search.n_labels, width = self.search.width
        cdef Py_ssize_t position, label, length = emissions.shape[0]
        if start is None:
            start = self.zeros
        if end is None:
            end = self.zeros
        result = np.empty(length, np.int64)
        cdef int64_t[::1] labels = result
        copy_scores(&self.steps[0, 0], &transitions[0, 0], n * n, "transitions")
        copy_scores(&self.steps[n, 0], &start[0], n, "start")
        copy_scores(&self.ends[0], &end[0], n, "end")
        if not length:
            return result
        self.search.load(&self.steps[0, 0])
        cdef float* lattice = self.search.lattice(length)
        for position in range(length):
            copy_scores(lattice + position * width, &emissions[position, 0], n, "emissions")
            for label in range(n, width):
                lattice[position * width + label] = 0
        for label in range(n):
            lattice[(length - 1) * width + label] += self.ends[label]
        if self.search.search() < FORBIDDEN / 2:
            raise DataError("every chain of labels has a score of -inf")
        for position in range(length):
            labels[position] = self.search.path[position]
        return result


def clip_scores(float[:, ::1] scores, str name):
    """Check the scores, and change -inf in place."""
    copy_scores(&scores[0, 0], &scores[0, 0], scores.shape[0] * scores.shape[1], name)


cdef int copy_scores(float* copy, const float* scores, Py_ssize_t count, str name) except -1:
    cdef Py_ssize_t k
    cdef int is_sound = 1
    cdef float score, floor = FORBIDDEN, largest = LARGEST
    for k in range(count):  # with no early exit, so that it is vectorised
        score = scores[k]
        is_sound &= score <= largest
        copy[k] = floor if score < floor else score
    for k in range(0 if is_sound else count):
        if not scores[k] <= largest:
            raise DataError(
                f"{name} holds {scores[k]:g}; a score must be a number up to {largest:g}, or -inf"
            )
    return 0
