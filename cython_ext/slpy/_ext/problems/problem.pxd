# The contract between solvers and tasks. Throughout, d = phi(gold) - phi(output).

from libc.stdint cimport int32_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term


cdef class Problem:
    cdef readonly Py_ssize_t n_examples
    cdef readonly Py_ssize_t n_weights
    # Whether `decode` finds the true maximum. If not, the duality gap is only an estimate.
    cdef readonly bint exact
    # Whether `decode` can take the loss into account. If not, only perceptrons apply.
    cdef readonly bint decodes_with_loss
    # Whether it has `infer` and `subtract_part`, which the log loss needs.
    cdef readonly bint has_marginals
    # A user's code: its weights must hold still during a decode, and its claim to be exact
    # is checked.
    cdef readonly bint foreign
    # Optional. Processes that learn together share the weights in this range, and copy the rest.
    # It suits weights that few examples change. They may move while `decode` reads them.
    cdef readonly Py_ssize_t shared_start, shared_stop

    # Finds argmax of w.phi(output) + loss_scale * loss(gold, output) for one example. Into the
    # empty `record` go the loss, unscaled, and a payload from which `subtract` can work out d.
    # Equal outputs must give equal payloads, and the gold an empty one.
    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil

    # Appends the terms of d for a record. An index may occur more than once.
    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil

    # Optional. Returns the log loss, log sum over outputs of exp(-w.d). Unless `record` is None,
    # it gets a distribution q over the outputs: as its loss the entropy, and as its payload Terms
    # that add up to the mean of d, from `add_part` and `add_weight`. q is the model's own, but
    # may leave out unlikely parts that have about `leeway` of probability in all.
    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil

    # Appends what a part, as `infer` numbers them, adds to the d of an output that has it.
    cdef int subtract_part(self, Py_ssize_t example, int32_t part, Difference d) except -1 nogil

    # Optional hints, a few examples ahead, by which to prefetch: first that an example will be
    # visited, and then that a record of it will be subtracted.
    cdef void expect_example(self, Py_ssize_t example) noexcept nogil
    cdef void expect_record(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size
    ) noexcept nogil

    # Raises if a foreign decoder that claims to be exact did worse than a known output.
    cdef int require_best(self, Py_ssize_t example, double found, double known) except -1 nogil


cdef inline int add_part(Record record, int32_t part, float probability) except -1 nogil:
    (<Term*>record.extend(2))[0] = Term(part, probability)
    return 0


cdef inline int add_weight(Record record, int32_t index, float value) except -1 nogil:
    """A term of the mean of d itself."""
    return add_part(record, ~index, value)


cdef inline double floor_for(double leeway, Py_ssize_t n_choices) noexcept nogil:
    """In each of so many choices, a part may be left out below this share of the likeliest."""
    return min(leeway / n_choices, 0.05)
