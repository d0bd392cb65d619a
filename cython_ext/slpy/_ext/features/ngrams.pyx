"""The n-grams of texts, for slpy/features/ngrams.py.

A text is respelled in UTF-8 with a space around every token. Each n-gram is a slice of that, or
of two more spellings that follow it. No text can spell the pairs of signs, since its symbols are
tokens one by one.

    text     Ask NASA 2 things
    tokens   " ^^ ask nasa 2 things $$ "    " ask nasa " is a pair, and "ngs " the end of a word
    shapes   " ^^ +- ++ ## things $$ "
    early    " ~~ ask  ~~ nasa "

Saved models rely on these rules. All that may change is an argument, and is stored with them.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.system cimport prefetch

import numpy as np


cdef extern from "Python.h":
    Py_UCS4 PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil

# The values of Role and Shape in slpy/features/alphabet.py.
cdef enum:
    SYMBOL, SPACE, LETTER, MARK, UNSPACED
cdef enum:
    PLAIN, CAPITAL, DIGIT, ALL_CAPITALS

cdef const char* SHAPE_SIGNS = b"    +- ## ++"

cdef struct Character:
    uint8_t role
    uint8_t shape
    uint8_t size
    uint8_t spelling[4]

cdef struct Token:
    # The space before it, among the tokens and among the shapes.
    int64_t start
    int64_t shape_start
    int32_t shape
    # How many tokens of a script without spaces end with it.
    int32_t run

cdef struct Slice:
    uint64_t hash
    int64_t start
    int64_t size

cdef struct Slot:
    uint64_t hash
    int32_t number  # the id plus 1; 0 in a free slot
    uint32_t place  # where it last stood among a text's distinct n-grams

SLOT = np.dtype("u8,i4,u4")
cdef enum:
    LOOK_AHEAD = 12
    MOST_COUNT = 255
    PAGE_BITS = 6  # as in alphabet.py


cdef inline uint64_t hash_of(const uint8_t* text, int64_t size) noexcept nogil:
    cdef uint64_t hash = 0xCBF29CE484222325ULL
    cdef int64_t k
    for k in range(size):
        hash = (hash ^ text[k]) * 0x9E3779B97F4A7C15ULL
        hash ^= hash >> 32
    return hash


cdef inline int64_t next_character(const uint8_t* text, int64_t at) noexcept nogil:
    at += 1
    while text[at] & 0xC0 == 0x80:
        at += 1
    return at


@cython.final
cdef class Slicer:
    """Cuts a text into n-grams. `pages` and `characters` are an Alphabet's table."""

    cdef const uint16_t[::1] pages
    cdef const uint8_t[:, ::1] characters
    cdef int words, unspaced, shortest_piece, longest_piece, shapes, early
    cdef Buffer text_room, token_room, slice_room
    # Of the text in hand. One more token marks the end of the last.
    cdef uint8_t* text
    cdef Token* tokens
    cdef Slice* slices
    cdef int64_t size, n_tokens, n_slices

    def __init__(
        self, pages, characters, words, unspaced, shortest_piece, longest_piece, shapes, early
    ):
        self.pages, self.characters = pages, characters
        self.words, self.unspaced = words, unspaced
        self.shortest_piece, self.longest_piece = shortest_piece, longest_piece
        self.shapes, self.early = shapes, early
        self.text_room, self.token_room, self.slice_room = Buffer(), Buffer(), Buffer()

    cdef int cut(self, str text) except -1:
        cdef const void* data = PyUnicode_DATA(text)
        cdef int kind = PyUnicode_KIND(text)
        cdef Py_ssize_t length = len(text), token
        with nogil:
            # A character takes up to five bytes in each of the three spellings.
            self.text = <uint8_t*>self.text_room.reserve(15 * length + 4 * self.early + 32)
            self.tokens = <Token*>self.token_room.reserve((length + 3) * sizeof(Token))
            self.size = self.n_tokens = self.n_slices = 0
            self._spell_tokens(kind, data, length)
            self._spell_shapes()
            for token in range(1, self.n_tokens):
                self._add_ngrams(token)
                self._add_shapes(token)
            for token in range(1, self.n_tokens - 1):
                self._add_pieces(token)
                if token <= self.early:
                    self._add_early(token)
        return 0

    cdef void _spell_tokens(self, int kind, const void* data, Py_ssize_t length) noexcept nogil:
        cdef const Character* characters = <const Character*>&self.characters[0, 0]
        cdef const Character* character
        cdef const uint16_t* pages = &self.pages[0]
        cdef Py_ssize_t k, code, page, last = self.pages.shape[0] - 1
        cdef int previous = SPACE
        self._start_token(PLAIN, False)
        self._write(b"^^", 2)
        for k in range(length):
            code = PyUnicode_READ(kind, data, k)
            page = pages[min(code >> PAGE_BITS, last)]
            character = &characters[(page << PAGE_BITS) + (code & ((1 << PAGE_BITS) - 1))]
            if character.role == SPACE:
                previous = SPACE
            elif character.size:
                if character.role == previous == LETTER:
                    self._go_on(character.shape)
                elif character.role != MARK or previous == SPACE:
                    self._start_token(character.shape, character.role == UNSPACED)
                    previous = character.role
                memcpy(self.text + self.size, character.spelling, 4)
                self.size += character.size
        self._start_token(PLAIN, False)
        self._write(b"$$", 2)
        self._start_token(PLAIN, False)
        self.n_tokens -= 1

    cdef inline void _start_token(self, int shape, bint unspaced) noexcept nogil:
        cdef int run = min(self.tokens[self.n_tokens - 1].run + 1, self.unspaced) if unspaced else 0
        self.tokens[self.n_tokens] = Token(self.size, 0, shape, run)
        self.n_tokens += 1
        self._write(b" ", 1)

    cdef inline void _go_on(self, int shape) noexcept nogil:
        """A capitalised word counts as all capitals unless it ends in lower case."""
        cdef Token* token = &self.tokens[self.n_tokens - 1]
        if token.shape == CAPITAL or token.shape == ALL_CAPITALS:
            token.shape = ALL_CAPITALS if shape != PLAIN else CAPITAL

    cdef void _spell_shapes(self) noexcept nogil:
        cdef int64_t token
        for token in range(self.n_tokens):
            self.tokens[token].shape_start = self.size
            if self.tokens[token].shape == PLAIN:
                self._copy_token(token)
            else:
                self._write(SHAPE_SIGNS + 3 * self.tokens[token].shape, 3)
        self.tokens[self.n_tokens].shape_start = self.size
        self._write(b" ", 1)

    cdef inline void _copy_token(self, int64_t token) noexcept nogil:
        cdef int64_t start = self.tokens[token].start
        self._write(<const char*>self.text + start, self.tokens[token + 1].start - start)

    cdef inline void _write(self, const char* letters, int64_t size) noexcept nogil:
        memcpy(self.text + self.size, letters, size)
        self.size += size

    cdef int _add_ngrams(self, int64_t last) except -1 nogil:
        cdef int64_t n, longest = max(self.words, self.tokens[last].run)
        for n in range(2 if last == self.n_tokens - 1 else 1, min(longest, last + 1) + 1):
            self._add(self.tokens[last + 1 - n].start, self.tokens[last + 1].start + 1)
        return 0

    cdef int _add_shapes(self, int64_t last) except -1 nogil:
        cdef int64_t first
        cdef bint is_shaped = False
        for first in range(last, max(last - self.shapes, -1), -1):
            is_shaped |= self.tokens[first].shape != PLAIN
            if is_shaped:
                self._add(self.tokens[first].shape_start, self.tokens[last + 1].shape_start + 1)
        return 0

    cdef int _add_early(self, int64_t token) except -1 nogil:
        cdef int64_t start = self.size
        self._write(b" ~~", 3)
        self._copy_token(token)
        self._write(b" ", 1)
        return self._add(start, self.size)

    cdef int _add_pieces(self, int64_t token) except -1 nogil:
        cdef int64_t first = self.tokens[token].start, stop = self.tokens[token + 1].start + 1
        cdef int64_t start = first, end, n
        while start < stop:
            end, n = start, 0
            while end < stop and n < self.longest_piece:
                end, n = next_character(self.text, end), n + 1
                if n >= self.shortest_piece and end - start < stop - first:
                    self._add(start, end)
            start = next_character(self.text, start)
        return 0

    cdef inline int _add(self, int64_t start, int64_t end) except -1 nogil:
        if (self.n_slices + 1) * sizeof(Slice) > self.slice_room.capacity:
            self.slices = <Slice*>self.slice_room.reserve((self.n_slices + 1) * sizeof(Slice))
        cdef uint64_t hash = hash_of(self.text + start, end - start)
        self.slices[self.n_slices] = Slice(hash, start, end - start)
        self.n_slices += 1
        return 0


@cython.final
cdef class Vocabulary:
    """Numbers n-grams, which it tells apart by 64-bit hashes. `names` has one on each line."""

    cdef Slot[::1] slots
    cdef int shift
    cdef Buffer lines
    cdef int64_t n_bytes
    cdef readonly Py_ssize_t size

    def __init__(self, const uint8_t[::1] names):
        cdef int64_t start = 0, end
        cdef uint64_t hash
        cdef Slot* slot
        self.lines, self.slots = Buffer(), np.zeros(0, SLOT)
        self._make_room(np.count_nonzero(np.asarray(names) == ord("\n")))
        with nogil:
            for end in range(names.shape[0]):
                if names[end] == c"\n":
                    hash = hash_of(&names[start], end - start)
                    slot = self._find(hash)
                    self._enter(slot, hash, &names[start], end - start)
                    start = end + 1

    def names(self):
        return np.frombuffer((<char*>self.lines.reserve(0))[:self.n_bytes], np.uint8)

    def look_up(self, Slicer slicer, list texts, bint grow):
        """Each text's distinct known n-grams: offsets, ids, counts. `grow` makes all known."""
        ends = np.zeros(len(texts) + 1, np.int64)
        cdef int64_t[::1] offsets = ends
        cdef Buffer ids = Buffer(), counts = Buffer()
        cdef int64_t k, size = 0
        for k in range(len(texts)):
            PyErr_CheckSignals()
            slicer.cut(texts[k])
            if grow:
                self._make_room(slicer.n_slices)
            ids.reserve((size + slicer.n_slices) * sizeof(int32_t))
            counts.reserve(size + slicer.n_slices)
            size += self._look_up_slices(
                slicer, grow, <int32_t*>ids.data + size, <uint8_t*>counts.data + size
            )
            offsets[k + 1] = size
        return (
            ends,
            np.frombuffer((<char*>ids.reserve(0))[:size * sizeof(int32_t)], np.int32),
            np.frombuffer((<char*>counts.reserve(0))[:size], np.uint8),
        )

    cdef int64_t _look_up_slices(
        self, Slicer slicer, bint grow, int32_t* ids, uint8_t* counts
    ) except -1 nogil:
        cdef const Slice* slices = slicer.slices
        cdef Slot* slot
        cdef int64_t k, size = 0
        for k in range(slicer.n_slices):
            if k + LOOK_AHEAD < slicer.n_slices:
                prefetch(&self.slots[slices[k + LOOK_AHEAD].hash >> self.shift])
            slot = self._find(slices[k].hash)
            if grow and not slot.number:
                self._enter(slot, slices[k].hash, slicer.text + slices[k].start, slices[k].size)
            if not slot.number:
                continue
            if slot.place < size and ids[slot.place] == slot.number - 1:
                counts[slot.place] += counts[slot.place] < MOST_COUNT
            else:
                slot.place, ids[size], counts[size] = size, slot.number - 1, 1
                size += 1
        return size

    cdef inline Slot* _find(self, uint64_t hash) noexcept nogil:
        cdef int64_t place = hash >> self.shift
        while self.slots[place].number and self.slots[place].hash != hash:
            place = (place + 1) & (self.slots.shape[0] - 1)
        return &self.slots[place]

    cdef int _enter(
        self, Slot* slot, uint64_t hash, const uint8_t* name, int64_t n
    ) except -1 nogil:
        cdef uint8_t* line = <uint8_t*>self.lines.reserve(self.n_bytes + n + 1) + self.n_bytes
        memcpy(line, name, n)
        line[n] = c"\n"
        self.n_bytes += n + 1
        self.size += 1
        slot[0] = Slot(hash, self.size, 0)
        return 0

    cdef int _make_room(self, int64_t more) except -1:
        if 3 * (self.size + more) < 2 * self.slots.shape[0]:
            return 0
        cdef Slot[::1] old = self.slots
        cdef int64_t k, bits = int(2 * (self.size + more) + 16).bit_length()
        self.slots, self.shift = np.zeros(1LL << bits, SLOT), 64 - bits
        for k in range(old.shape[0]):
            if old[k].number:
                self._find(old[k].hash)[0] = old[k]
        return 0


def unit_values(
    const int64_t[::1] offsets,
    const int32_t[::1] ids,
    const uint8_t[::1] counts,
    const float[::1] scales,
    const float[::1] count_scales,
):
    """Each n-gram's scale times that of its count, so divided that every text has length 1."""
    result = np.empty(ids.shape[0], np.float32)
    cdef float[::1] values = result
    cdef int64_t text, k
    cdef double total
    with nogil:
        for text in range(offsets.shape[0] - 1):
            total = 0
            for k in range(offsets[text], offsets[text + 1]):
                values[k] = scales[ids[k]] * count_scales[counts[k] - 1]
                total += <double>values[k] * values[k]
            total = 1 / sqrt(total)
            for k in range(offsets[text], offsets[text + 1]):
                values[k] *= total
    return result
