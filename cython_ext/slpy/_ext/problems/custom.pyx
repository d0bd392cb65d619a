"""A task written in Python, as a Problem.

A record is the terms of d in order of index, so only decoding calls Python.
"""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.problems.problem cimport Problem

cdef enum:
    TERM_WORDS = 2


cdef class CustomProblem(Problem):
    """`examples` has checked whatever it returns: see slpy.tasks.custom.examples."""

    cdef object examples

    def __init__(self, examples, n_examples, n_weights, exact, decodes_with_loss):
        self.examples = examples
        self.n_examples = n_examples
        self.n_weights = n_weights
        self.exact = exact
        self.decodes_with_loss = decodes_with_loss
        self.foreign = True

    def __reduce__(self):
        sizes = self.n_examples, self.n_weights
        return CustomProblem, (self.examples, *sizes, self.exact, self.decodes_with_loss)

    def complete(self, weights):
        return self.examples.complete(weights)

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        with gil:
            loss, indices, values = self.examples.decode(example, w, loss_scale)
            record.loss = loss
            write_terms(indices, values, record)
        return 0

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t count = size // TERM_WORDS
        if count:
            memcpy(d.room_for(count), payload, count * sizeof(Term))
            d.size += count
        return 0


cdef int write_terms(const int32_t[::1] indices, const float[::1] values, Record record) except -1:
    cdef Term* terms = <Term*>record.extend(TERM_WORDS * indices.shape[0])
    cdef Py_ssize_t k
    for k in range(indices.shape[0]):
        terms[k] = Term(indices[k], values[k])
    return 0
