"""What a feature sees of a word: all of it, an affix or its shape.

Saved models name these views, so none may change; add a new one instead.
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from slpy._ext.base.system cimport mix

import numpy as np


cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISALPHA(uint32_t)
    bint Py_UNICODE_ISLOWER(uint32_t)
    bint Py_UNICODE_ISNUMERIC(uint32_t)
    bint Py_UNICODE_ISUPPER(uint32_t)

cdef enum Kind:
    WHOLE, PREFIX, SUFFIX, SHAPE

cdef enum:
    LONGEST_SHAPE = 12

KINDS = {"whole": WHOLE, "prefix": PREFIX, "suffix": SUFFIX, "shape": SHAPE}


# A length of -1 means that the word has no such view.
cdef struct Text:
    const uint32_t* chars
    Py_ssize_t length


cdef inline uint32_t class_of(uint32_t c) noexcept nogil:
    """X, x, a for a letter with no case, d, 0 for a mark on a letter, or the character itself."""
    if c < 128:
        if c - c"a" < 26:
            return c"x"
        return c"X" if c - c"A" < 26 else c"d" if c - c"0" < 10 else c
    if Py_UNICODE_ISALPHA(c):
        return c"X" if Py_UNICODE_ISUPPER(c) else c"x" if Py_UNICODE_ISLOWER(c) else c"a"
    if Py_UNICODE_ISNUMERIC(c):
        return c"d"
    return 0 if 0x300 <= c < 0x2000 else c


cdef Text shape(Text word, uint32_t* buffer) noexcept nogil:
    cdef Py_ssize_t k, length = 0
    cdef uint32_t kind, last = 0
    for k in range(word.length):
        kind = class_of(word.chars[k])
        if kind and kind != last and length < LONGEST_SHAPE:
            buffer[length] = last = kind
            length += 1
    return Text(buffer, length)


cdef inline Text view(Text word, Kind kind, Py_ssize_t size, uint32_t* buffer) noexcept nogil:
    if kind == WHOLE:
        return word
    if kind == SHAPE:
        return shape(word, buffer)
    if word.length < size:
        return Text(word.chars, -1)
    return Text(word.chars + (0 if kind == PREFIX else word.length - size), size)


def code_points(strings):
    """The strings end to end, and where each starts."""
    offsets = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=offsets[1:])
    text = "".join(strings) + "\0"
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), offsets


def hash_views(
    const uint32_t[::1] chars,
    const int64_t[::1] offsets,
    int kind,
    Py_ssize_t size,
    uint64_t[::1] hashes,
):
    """Hash one view of each string. 0 stands for none."""
    cdef uint32_t buffer[LONGEST_SHAPE]
    cdef Py_ssize_t string, k
    cdef uint64_t state
    cdef Text text
    with nogil:
        for string in range(offsets.shape[0] - 1):
            text = Text(&chars[offsets[string]], offsets[string + 1] - offsets[string])
            text = view(text, <Kind>kind, size, buffer)
            state = 0x243F6A8885A308D3ULL
            for k in range(text.length):
                state = ((state << 23 | state >> 41) ^ text.chars[k]) * 0x9E3779B97F4A7C15ULL + 1
            hashes[string] = mix(state) | 1 if text.length >= 0 else 0


def view_text(str string, int kind, Py_ssize_t size):
    cdef uint32_t buffer[LONGEST_SHAPE]
    cdef const uint32_t[::1] chars = code_points([string])[0]
    cdef Text text = view(Text(&chars[0], len(string)), <Kind>kind, size, buffer)
    return "".join([chr(text.chars[k]) for k in range(text.length)])
