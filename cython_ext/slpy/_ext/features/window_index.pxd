from libc.stdint cimport int32_t, int64_t, uint64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.key_table cimport KeyTable

cdef enum:
    # How far a template may look. The first 2 * REACH strings stand for places past a sentence.
    REACH = 16


cdef struct Tokens:
    Py_ssize_t count
    const int64_t* offsets  # of the sentences
    const int32_t* cells  # [column, token]: a string
    const uint64_t* hashes  # [attribute, string]
    Py_ssize_t n_strings


cdef class WindowIndex:
    cdef const int64_t[::1] families, part_offsets, part_places, part_attributes
    cdef const int64_t[::1] place_columns, place_distances
    cdef KeyTable table
    cdef readonly Py_ssize_t n_features, n_templates
    # For a block of tokens: [place, token] strings and [template, token] keys.
    cdef int32_t[:, ::1] window
    cdef uint64_t[:, ::1] keys
    cdef Record new_templates, new_strings

    # Writes [token, template] features. One that is not known, and not added, is -1.
    cdef int find(self, Tokens tokens, int32_t* features, bint grow) except -1 nogil

    cdef Py_ssize_t _fill_window(
        self, Tokens tokens, Py_ssize_t first, Py_ssize_t size, Py_ssize_t sentence
    ) noexcept nogil
    cdef void _make_keys(self, Tokens tokens, Py_ssize_t template, Py_ssize_t size) noexcept nogil
    cdef int _add(
        self, Tokens tokens, Py_ssize_t template, Py_ssize_t k, int32_t* feature
    ) except -1 nogil


cdef inline int32_t string_at(
    const int32_t* cells, Py_ssize_t position, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """What a template sees at a position, from the sentence that runs from `start` to `stop`."""
    if position < start:
        return REACH + position - start
    if position >= stop:
        return REACH + position - stop
    return cells[position]
