"""The piece of a word that an attribute keeps, such as an affix or its shape, as text or a hash.

slpy/features/attributes.py names the attributes. Saved models use them, so none may change.
"""

cimport cython
from libc.stdint cimport uint32_t

from slpy._ext.base.system cimport mix

import numpy as np


cdef extern from "Python.h":
    bint Py_UNICODE_ISALPHA(uint32_t) nogil
    bint Py_UNICODE_ISLOWER(uint32_t) nogil
    bint Py_UNICODE_ISNUMERIC(uint32_t) nogil
    bint Py_UNICODE_ISUPPER(uint32_t) nogil
    Py_ssize_t PyUnicode_GetLength(object) except -1
    int PyUnicode_KIND(object)
    void* PyUnicode_DATA(object)
    uint32_t PyUnicode_READ(int, const void*, Py_ssize_t) nogil

cdef enum Piece:
    WHOLE, PREFIX, SUFFIX, SHAPE, INFIX

cdef enum:
    LONGEST_SHAPE = 12
    INFIX_LENGTH = 3

PIECES = {"whole": WHOLE, "prefix": PREFIX, "suffix": SUFFIX, "shape": SHAPE, "infix": INFIX}


# Characters of 1, 2 or 4 bytes, as Python holds them. A length of -1: the word has no such piece.
cdef struct Text:
    const char* data
    int char_size
    Py_ssize_t length


cdef inline Text text_of(word) except *:
    cdef Py_ssize_t length = PyUnicode_GetLength(word)  # which refuses all but a string
    return Text(<const char*>PyUnicode_DATA(word), PyUnicode_KIND(word), length)


cdef inline uint32_t char_at(Text text, Py_ssize_t k) noexcept nogil:
    return PyUnicode_READ(text.char_size, text.data, k)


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
        kind = class_of(char_at(word, k))
        if kind and kind != last and length < LONGEST_SHAPE:
            buffer[length] = last = kind
            length += 1
    return Text(<const char*>buffer, 4, length)


cdef inline Text cut(Text word, Piece piece, Py_ssize_t size, uint32_t* buffer) noexcept nogil:
    if piece == WHOLE:
        return word
    if piece == SHAPE:
        return shape(word, buffer)
    cdef Py_ssize_t start = 0 if piece == PREFIX else word.length - size
    if piece == INFIX:
        start, size = start - INFIX_LENGTH, INFIX_LENGTH
    if word.length < size or (piece == INFIX and start < 1):
        return Text(word.data, word.char_size, -1)
    return Text(word.data + start * word.char_size, word.char_size, size)


cdef inline uint64_t hash_of(Text text) noexcept nogil:
    cdef uint64_t state = 0x243F6A8885A308D3ULL
    cdef Py_ssize_t k
    for k in range(text.length):
        state = ((state << 23 | state >> 41) ^ char_at(text, k)) * 0x9E3779B97F4A7C15ULL + 1
    return mix(state) | 1 if text.length >= 0 else 0


cdef uint64_t word_hash(word) except 0:
    return hash_of(text_of(word))


@cython.final
cdef class AttributeHasher:
    """Hashes some attributes of words. A hash is odd, or 0 where a word is too short for one."""

    def __init__(self, attributes):
        self.n_attributes = len(attributes)
        self.rewrites = list(dict.fromkeys([rewrite for rewrite, _, _ in attributes]))
        rows = [(self.rewrites.index(rewrite), piece, size) for rewrite, piece, size in attributes]
        self.attributes = np.array(rows, np.int64).reshape(-1, 3)

    cdef int hash_word(self, word, uint64_t* hashes, Py_ssize_t stride) except -1:
        cdef uint32_t buffer[LONGEST_SHAPE]
        cdef Py_ssize_t number, k
        cdef Text text
        for number in range(len(self.rewrites)):
            rewritten = self.rewrites[number](word)
            text = text_of(rewritten)
            for k in range(self.n_attributes):
                if self.attributes[k, 0] == number:
                    hashes[k * stride] = hash_of(
                        cut(text, <Piece>self.attributes[k, 1], self.attributes[k, 2], buffer)
                    )
        return 0

    def hashes(self, list words):
        """[attribute, word]"""
        result = np.empty((self.n_attributes, len(words)), np.uint64)
        cdef uint64_t[:, ::1] hashes = result
        cdef Py_ssize_t k
        for k in range(len(words) if self.n_attributes else 0):
            self.hash_word(words[k], &hashes[0, k], hashes.shape[1])
        return result


def piece_of(word, int piece, Py_ssize_t size):
    """It is empty if the word is too short."""
    cdef uint32_t buffer[LONGEST_SHAPE]
    cdef Text text = cut(text_of(word), <Piece>piece, size, buffer)
    return "".join([chr(char_at(text, k)) for k in range(text.length)])
