"""Joins slices of several texts into one, which is how every writer makes its output."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from slpy._ext.text.slices cimport Positions

import numpy as np

cdef enum:
    SHORT = 32

# Added to a table of strings, so that its last ones are copied as quickly as the rest.
PADDING = bytes(SHORT)


cdef struct Part:
    const char* text
    int64_t size
    # Slices that are all alike have a step of 0.
    const int64_t* starts
    const int64_t* ends
    int64_t start_step
    int64_t end_step


cdef Part part_of(bytes data, Positions starts, Positions ends):
    return Part(
        data, len(data), &starts[0], &ends[0], starts.strides[0] // 8, ends.strides[0] // 8
    )


def weave(list slices, int64_t n_rows, bytes tail):
    """Row i is slice i of each (data, starts, ends) in turn. The text, and the rows' offsets."""
    offsets = np.zeros(n_rows + 1, np.int64)
    if not n_rows:
        return tail, offsets
    cdef int64_t[::1] firsts = offsets
    cdef bytearray memory = bytearray(len(slices) * sizeof(Part))
    cdef Part* parts = <Part*> <char*> memory
    cdef Part* part
    cdef int64_t n_parts = len(slices), total = len(tail), at = 0, i, k, start, length
    for k, (data, starts, ends) in enumerate(slices):
        part = &parts[k]
        part[0] = part_of(data, starts, ends)
        for i in range(n_rows):
            total += part.ends[i * part.end_step] - part.starts[i * part.start_step]
    cdef bytes woven = PyBytes_FromStringAndSize(NULL, total)
    cdef char* out = PyBytes_AS_STRING(woven)
    with nogil:
        for i in range(n_rows):
            for k in range(n_parts):
                part = &parts[k]
                start = part.starts[i * part.start_step]
                length = part.ends[i * part.end_step] - start
                # A copy of a fixed size takes no call; the next overwrites its excess.
                if length <= SHORT and start + SHORT <= part.size and at + SHORT <= total:
                    memcpy(out + at, part.text + start, SHORT)
                else:
                    memcpy(out + at, part.text + start, length)
                at += length
            firsts[i + 1] = at
    memcpy(out + at, <const char*> tail, len(tail))
    return woven, offsets
