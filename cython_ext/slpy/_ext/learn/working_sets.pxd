from libc.stdint cimport int32_t

from slpy._ext.base.difference cimport Difference
from slpy._ext.learn.decode_queue cimport RecordHeader
from slpy._ext.learn.weight_copy cimport WeightCopy
from slpy._ext.problems.problem cimport Problem


# A cached output. Its record's payload follows it directly.
cdef struct Entry:
    double alpha
    double loss
    double violation  # loss - w.d, when last looked at
    float squared_norm  # negative until it is known
    int32_t size


# One example's entries lie end to end, so that a visit reads one stretch of memory.
cdef struct WorkingSet:
    char* entries
    size_t used
    size_t capacity
    double C
    double alpha_sum


cdef enum:
    STAGES = 3


cdef class WorkingSets(WeightCopy):
    cdef Problem problem
    cdef bint squared_slack
    cdef WorkingSet* sets
    cdef Py_ssize_t n_sets
    # What recent steps gained for the dual, or would have.
    cdef double mean_gain

    # Each of these three returns the example's share of the duality gap, as it found it.
    cdef double offer(
        self, const RecordHeader* header, const int32_t* payload, bint fresh
    ) except -1 nogil
    cdef double learn(
        self, const RecordHeader* header, const int32_t* payload, bint fresh
    ) except -1 nogil
    cdef double improve(self, Py_ssize_t example) except -1 nogil

    # Hints that an example will be visited: first at stage 0, and last at STAGES - 1.
    cdef void expect(self, Py_ssize_t example, int stage) noexcept nogil

    cdef double _violation(self, Py_ssize_t example, Entry* entry) except? -1 nogil
    cdef float _squared_norm(self, Entry* entry) except -1 nogil
    cdef Entry* _admit(self, const RecordHeader* header, const int32_t* payload) except? NULL nogil
    cdef double _look(self, Py_ssize_t example, double* slack) except? -1 nogil
    cdef double _gap(self, Py_ssize_t example, double slack, double paid) noexcept nogil
    cdef double _coordinate_steps(self, Py_ssize_t example) except -1 nogil
    cdef double _pair_steps(self, Py_ssize_t example) except -1 nogil
    cdef int _pair_step(self, Py_ssize_t example) except -1 nogil
    cdef int _list_support(self, Py_ssize_t example, Entry* entry) except -1 nogil
