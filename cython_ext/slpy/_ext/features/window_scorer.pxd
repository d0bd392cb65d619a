from libc.stdint cimport int32_t, int64_t, uint64_t

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.key_table cimport KeyTable
from slpy._ext.features.attribute_hashes cimport AttributeHasher
from slpy._ext.features.emission cimport Emissions
from slpy._ext.features.window_index cimport Tokens, WindowIndex


cdef class Target:
    cdef readonly Emissions emissions
    cdef const float[::1] w
    # The features of new strings, while they are summed.
    cdef Emissions new_strings
    # [string, distance, label], flat. It is the base of `emissions`.
    cdef float[::1] sums


cdef class WindowScorer:
    cdef AttributeHasher hasher
    cdef WindowIndex others
    cdef list groups, targets
    cdef const int64_t[::1] distances
    cdef Py_ssize_t kept_strings
    # Each kept string's number, by its hash; and the [attribute, string] hashes.
    cdef KeyTable numbers
    cdef uint64_t[:, ::1] hashes
    cdef Py_ssize_t n_strings, n_summed
    cdef Buffer features, keys

    # Writes each string's number, which holds until the next call.
    cdef int number(self, list strings, int32_t* numbers) except -1
    # Makes these tokens the items of a target's emissions, or with None of every target's.
    cdef int bind_tokens(
        self, Py_ssize_t count, const int64_t* offsets, const int32_t* cells, Target only
    ) except -1

    cdef int _start_afresh(self, Py_ssize_t wanted) except -1
    cdef int _sum_new_strings(self) except -1
    cdef void _point_at_sums(self, Tokens tokens, Emissions emissions) noexcept nogil
