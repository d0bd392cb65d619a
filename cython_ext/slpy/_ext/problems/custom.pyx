"""A task written in Python, as a Problem, and the loops that check the arrays which it makes.

A record is the terms of d in order of index, so only decoding calls Python.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.problems.problem cimport Problem

import numpy as np

cdef enum:
    TERM_WORDS = 2


cdef class CustomProblem(Problem):
    """`examples` has checked whatever it returns: see slpy.tasks.custom.examples."""

    cdef object examples

    def __init__(self, examples, n_examples, n_weights, exact, decodes_with_loss, has_marginals):
        self.examples = examples
        self.n_examples = n_examples
        self.n_weights = n_weights
        self.exact = exact
        self.decodes_with_loss = decodes_with_loss
        self.has_marginals = has_marginals
        self.foreign = True

    def __reduce__(self):
        sizes = self.n_examples, self.n_weights
        abilities = self.exact, self.decodes_with_loss, self.has_marginals
        return CustomProblem, (self.examples, *sizes, *abilities)

    def complete(self, weights):
        return self.examples.complete(weights)

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        with gil:
            loss, gold, found = self.examples.decode(example, w, loss_scale)
            record.loss = loss
            write_difference(gold.indices, gold.values, found.indices, found.values, record)
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t count = size // TERM_WORDS
        if count:
            memcpy(d.room_for(count), payload, count * sizeof(Term))
            d.size += count
        return 0

    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil:
        cdef Py_ssize_t k
        with gil:
            loss, entropy, gold, mean = self.examples.infer(example, w)
            if record is not None:
                record.loss = entropy
                write_difference(gold.indices, gold.values, mean.indices, mean.values, record)
                for k in range(0, record.size, TERM_WORDS):  # as `add_weight` marks them
                    record.payload[k] = ~record.payload[k]
            return loss


cdef int write_difference(
    const int32_t[::1] gold_indices,
    const double[::1] gold_values,
    const int32_t[::1] indices,
    const double[::1] values,
    Record record,
) except -1:
    """The terms of gold less output that are not 0. The indices of each vector rise."""
    cdef Py_ssize_t g = 0, k = 0, n_gold = gold_indices.shape[0], size = indices.shape[0]
    cdef int32_t index
    cdef double value
    while g < n_gold or k < size:
        if k == size or (g < n_gold and gold_indices[g] <= indices[k]):
            index, value = gold_indices[g], gold_values[g]
            g += 1
        else:
            index, value = indices[k], 0
        if k < size and indices[k] == index:
            value -= values[k]
            k += 1
        if value != 0:
            (<Term*>record.extend(TERM_WORDS))[0] = Term(index, value)
    return 0


def first_bad_term(
    const int64_t[:] indices, const double[:] values, int64_t n_features, double largest
):
    """The place of the first term whose index or value is out of range, or -1."""
    cdef Py_ssize_t k
    for k in range(indices.shape[0]):
        if not (0 <= indices[k] < n_features and fabs(values[k]) <= largest):
            return k
    return -1


def summed_terms(const int64_t[:] indices, const double[:] values, const Py_ssize_t[::1] order):
    """Each index once, with its values' sum unless that is 0. `order` sorts the indices."""
    cdef Py_ssize_t k, count = 0, size = order.shape[0]
    distinct, sums = np.empty(size, np.int32), np.empty(size)
    cdef int32_t[::1] new_indices = distinct
    cdef double[::1] new_values = sums
    cdef double total = 0
    for k in range(size):
        total += values[order[k]]
        if k + 1 == size or indices[order[k + 1]] != indices[order[k]]:
            new_indices[count], new_values[count] = indices[order[k]], total
            count += total != 0
            total = 0
    return distinct[:count], sums[:count]
