"""Choosing from a list of candidates as a problem. A record is the chosen candidate's place.

Each candidate's d is worked out once. Candidates share most of their features, so d is shorter
than they are, and a large value that all of them have cannot drown the small differences.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.problems.problem cimport Problem

import numpy as np

TERM = np.dtype([("index", np.int32), ("value", np.float32)])


@cython.final
cdef class ListProblem(Problem):
    """List i is the rows `lists[i]:lists[i + 1]`; row r's d is `terms[starts[r]:starts[r + 1]]`."""

    cdef const int64_t[::1] lists
    cdef const int64_t[::1] gold
    cdef const double[::1] losses
    cdef const int64_t[::1] starts
    cdef const Term[::1] terms

    def __init__(self, n_weights, lists, gold, losses, starts, terms):
        self.n_examples, self.n_weights = len(gold), n_weights
        self.lists, self.gold, self.losses = lists, gold, losses
        self.starts, self.terms = starts, terms

    def __reduce__(self):
        arrays = [self.lists, self.gold, self.losses, self.starts, self.terms]
        return ListProblem, (self.n_weights, *map(np.asarray, arrays))

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef int64_t row, k, best = self.gold[example]
        cdef double highest = 0, violation
        for row in range(self.lists[example], self.lists[example + 1]):
            violation = loss_scale * self.losses[row]
            for k in range(self.starts[row], self.starts[row + 1]):
                violation -= <double>w[self.terms[k].index] * self.terms[k].value
            if violation > highest:
                best, highest = row, violation
        record.loss = self.losses[best]
        if best != self.gold[example]:
            record.extend(1)[0] = best - self.lists[example]
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        if not size:
            return 0
        cdef int64_t row = self.lists[example] + payload[0]
        cdef Py_ssize_t count = self.starts[row + 1] - self.starts[row]
        if count:
            memcpy(d.room_for(count), &self.terms[self.starts[row]], count * sizeof(Term))
            d.size += count
        return 0


def differences(
    const int64_t[::1] lists,
    const int64_t[::1] gold,
    const int64_t[::1] offsets,
    const int32_t[::1] features,
    const float[::1] values,
    Py_ssize_t n_features,
):
    """Each row's d, without zeros: a ListProblem's starts and terms."""
    gold_sizes = np.diff(offsets)[np.asarray(gold)]
    # Untouched pages cost nothing, so there is no need to count first.
    found = np.empty(features.shape[0] + gold_sizes @ np.diff(lists) + 1, TERM)
    found_starts = np.zeros(offsets.shape[0], np.int64)
    cdef Term[::1] terms = found
    cdef int64_t[::1] starts = found_starts
    cdef float[::1] dense = np.zeros(n_features, np.float32)
    cdef int64_t example, row, source, side, k, size = 0
    with nogil:
        for example in range(gold.shape[0]):
            for row in range(lists[example], lists[example + 1]):
                for k in range(offsets[gold[example]], offsets[gold[example] + 1]):
                    dense[features[k]] += values[k]
                for k in range(offsets[row], offsets[row + 1]):
                    dense[features[k]] -= values[k]
                for side in range(2):
                    source = row if side else gold[example]
                    for k in range(offsets[source], offsets[source + 1]):
                        terms[size] = Term(features[k], dense[features[k]])
                        size += dense[features[k]] != 0
                        dense[features[k]] = 0
                starts[row + 1] = size
    return found_starts, found[:size]
