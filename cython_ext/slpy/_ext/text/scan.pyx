"""Finds separators in slices of bytes, from which slpy.io.slices makes lines and cells.

Cells are short and their lengths random, so a loop over bytes would spend its time on mispredicted
branches: separators are found a window at a time, as the bits of a word.
"""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

from slpy._ext.text.slices cimport Positions

import numpy as np

cdef extern from *:
    r"""
    /* Bit i, of 32, says whether text[i] is one of two bytes. */
    static inline uint64_t bytes_equal(const char *text, char one, char other) {
        uint64_t bits = 0;
    #ifdef __SSE2__
        typedef char bytes_t __attribute__((vector_size(16), aligned(1), may_alias));
        for (int at = 0; at < 32; at += 16) {
            bytes_t bytes = *(const bytes_t *)(text + at);
            bytes_t found = (bytes_t)((bytes == one) | (bytes == other));
            bits |= (uint64_t)__builtin_ia32_pmovmskb128(found) << at;
        }
    #else
        uint8_t flags[32];
        uint64_t word, gather;
        for (int at = 0; at < 32; at++) flags[at] = (text[at] == one) | (text[at] == other);
        /* The product's top byte holds eight flags, in either byte order. */
        __builtin_memcpy(&gather, "\x80\x40\x20\x10\x08\x04\x02\x01", 8);
        for (int at = 0; at < 32; at += 8) {
            __builtin_memcpy(&word, flags + at, 8);
            bits |= (word * gather) >> 56 << at;
        }
    #endif
        return bits;
    }
    """
    uint64_t bytes_equal(const char* text, char one, char other) noexcept nogil
    int lowest_bit "__builtin_ctzll" (uint64_t) noexcept nogil

cdef enum:
    TAB = 9
    NEWLINE = 10
    RETURN = 13
    SPACE = 32
    WINDOW = 32


cdef inline bint is_blank(char byte) noexcept nogil:
    return byte == SPACE or byte == TAB or byte == RETURN


cdef inline uint64_t window(
    const char* text, int64_t at, int64_t end, int64_t size, char one, char other
) noexcept nogil:
    """Bit i says whether text[at + i] is one of two bytes, up to `end` or the window's."""
    cdef char[WINDOW] padded
    cdef const char* source = text + at
    if at + WINDOW > size:
        memset(padded, 0, WINDOW)
        memcpy(padded, source, size - at)
        source = padded
    return bytes_equal(source, one, other) & ((1ULL << min(end - at, WINDOW)) - 1)


cdef inline int64_t count_in(
    const char* text, int64_t at, int64_t end, int64_t size, char byte
) noexcept nogil:
    # Counts that fit a byte let the compiler compare a whole vector at a time.
    cdef int64_t total = 0
    cdef uint8_t in_window, length, i
    while at < end and at + WINDOW <= size:
        in_window, length = 0, min(end - at, WINDOW)
        for i in range(WINDOW):
            in_window += (text[at + i] == byte) & (i < length)
        total += in_window
        at += WINDOW
    while at < end:
        total += text[at] == byte
        at += 1
    return total


cdef inline int64_t find_in(const char* text, int64_t at, int64_t end, char byte) noexcept nogil:
    cdef const char* found = <const char*> memchr(text + at, byte, end - at)
    return end if found == NULL else found - text


def count_lines(bytes data):
    cdef const char* text = data
    cdef int64_t size = len(data), total = 0, start = 0, i
    cdef uint8_t in_block
    while start < size:
        in_block = 0
        for i in range(start, min(start + 240, size)):
            in_block += text[i] == NEWLINE
        total += in_block
        start += 240
    return total


def contains(bytes data, bytes part):
    """`part in data`, several times as fast. `part` is not empty."""
    cdef const char* text = data
    cdef const char* wanted = part
    cdef int64_t size = len(data), last = len(part) - 1, at = 0
    cdef uint64_t bits
    while at < size - last:
        bits = window(text, at, size - last, size, wanted[0], wanted[0])
        bits &= window(text, at + last, size, size, wanted[last], wanted[last])
        while bits:
            if not memcmp(text + at + lowest_bit(bits), wanted, last):
                return True
            bits &= bits - 1
        at += WINDOW
    return False


def line_offsets(bytes data):
    """Where each line starts, and where one more would."""
    cdef const char* text = data
    cdef int64_t size = len(data), at = 0, n = 1
    cdef uint64_t bits
    offsets = np.empty(count_lines(data) + 2, np.int64)
    cdef int64_t[::1] out = offsets
    with nogil:
        out[0] = 0
        while at < size:
            bits = window(text, at, size, size, NEWLINE, NEWLINE)
            # Most windows have one line end or none, and that decides no branch.
            while True:
                out[n] = at + lowest_bit(bits | 1ULL << WINDOW) + 1
                n += bits != 0
                bits &= bits - 1
                if not bits:
                    break
            at += WINDOW
    return offsets[:n]


def count(bytes data, Positions starts, Positions ends, char byte):
    cdef const char* text = data
    cdef int64_t size = len(data), i
    counts = np.empty(starts.shape[0], np.int64)
    cdef int64_t[::1] out = counts
    with nogil:
        for i in range(starts.shape[0]):
            out[i] = count_in(text, starts[i], ends[i], size, byte)
    return counts


def find(bytes data, Positions starts, Positions ends, char byte, bint last):
    """The first or last place of a byte in each slice, or else the slice's end."""
    cdef const char* text = data
    cdef int64_t i, at
    places = np.empty(starts.shape[0], np.int64)
    cdef int64_t[::1] out = places
    with nogil:
        for i in range(starts.shape[0]):
            if last:
                at = ends[i] - 1
                while at >= starts[i] and text[at] != byte:
                    at -= 1
                out[i] = at if at >= starts[i] else ends[i]
            else:
                out[i] = find_in(text, starts[i], ends[i], byte)
    return places


def field(bytes data, Positions starts, Positions ends, int64_t index):
    """What lies between two tabs of each slice; empty where there are too few."""
    cdef const char* text = data
    cdef int64_t size = len(data), i, at, start, end, tabs
    cdef uint64_t bits
    slices = np.empty((2, starts.shape[0]), np.int64)
    cdef int64_t[:, ::1] out = slices
    with nogil:
        for i in range(starts.shape[0]):
            at, start, end, tabs = starts[i], starts[i], ends[i], 0
            while at < end:
                bits = window(text, at, end, size, TAB, TAB)
                while bits and tabs < index:
                    start = at + lowest_bit(bits) + 1
                    bits &= bits - 1
                    tabs += 1
                if bits:
                    end = at + lowest_bit(bits)
                at += WINDOW
            out[0, i], out[1, i] = start if tabs == index else end, end
    return slices


cdef inline bint put_stripped(
    const char* text, int64_t start, int64_t end, int64_t* new_start, int64_t* new_end
) noexcept nogil:
    """Whether anything is left of a slice without the blanks at its ends."""
    while start < end and is_blank(text[end - 1]):
        end -= 1
    while start < end and is_blank(text[start]):
        start += 1
    new_start[0], new_end[0] = start, end
    return start < end


def strip(bytes data, Positions starts, Positions ends):
    cdef const char* text = data
    cdef int64_t i
    slices = np.empty((2, starts.shape[0]), np.int64)
    cdef int64_t[:, ::1] out = slices
    with nogil:
        for i in range(starts.shape[0]):
            put_stripped(text, starts[i], ends[i], &out[0, i], &out[1, i])
    return slices


def split(bytes data, Positions starts, Positions ends, const uint8_t[:] at_spaces):
    """Each slice's cells, and their offsets. Tabs always separate; empty cells are left out."""
    cdef const char* text = data
    cdef int64_t size = len(data), most = 0, n = 0, i, at, start, end
    cdef uint64_t bits
    for i in range(starts.shape[0]):
        most += 1 + count_in(text, starts[i], ends[i], size, TAB)
        if at_spaces[i]:
            most += count_in(text, starts[i], ends[i], size, SPACE)
    slices, offsets = np.empty((2, most), np.int64), np.zeros(starts.shape[0] + 1, np.int64)
    cdef int64_t[:, ::1] out = slices
    cdef int64_t[::1] firsts = offsets
    with nogil:
        for i in range(starts.shape[0]):
            at = start = starts[i]
            while at < ends[i]:
                bits = window(text, at, ends[i], size, TAB, SPACE if at_spaces[i] else TAB)
                while bits:
                    end = at + lowest_bit(bits)
                    n += put_stripped(text, start, end, &out[0, n], &out[1, n])
                    start = end + 1
                    bits &= bits - 1
                at += WINDOW
            n += put_stripped(text, start, ends[i], &out[0, n], &out[1, n])
            firsts[i + 1] = n
    return slices[:, :n], offsets
