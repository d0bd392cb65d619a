"""Reads slices as decimal numbers."""

from libc.math cimport NAN, pow
from libc.stdint cimport int64_t, uint64_t

from slpy._ext.text.slices cimport Positions

import numpy as np

cdef uint64_t MOST_DIGITS = 1_000_000_000_000_000_000
cdef double[23] POWERS_OF_TEN = [10.0 ** exponent for exponent in range(23)]


cdef inline bint is_digit(const char* at, const char* end) noexcept nogil:
    return at < end and c"0" <= at[0] <= c"9"


cdef inline int read_sign(const char** at, const char* end) noexcept nogil:
    if at[0] == end or (at[0][0] != c"-" and at[0][0] != c"+"):
        return 1
    cdef int sign = -1 if at[0][0] == c"-" else 1
    at[0] += 1
    return sign


cdef double read_number(const char* at, const char* end) noexcept nogil:
    # Not strtod, which is slow, follows the locale and takes "nan" and "0x1".
    cdef int sign = read_sign(&at, end), exponent_sign
    cdef uint64_t digits = 0
    cdef int64_t scale = 0, exponent = 0
    cdef bint seen_digit = False, seen_point = False
    while is_digit(at, end) or (at < end and at[0] == c"." and not seen_point):
        if at[0] == c".":
            seen_point = True
        elif digits < MOST_DIGITS:
            digits, seen_digit = 10 * digits + (at[0] - c"0"), True
            scale -= seen_point
        else:
            scale += not seen_point
        at += 1
    if at < end and (at[0] == c"e" or at[0] == c"E"):
        at += 1
        exponent_sign = read_sign(&at, end)
        seen_digit &= is_digit(at, end)
        while is_digit(at, end):
            exponent = min(10 * exponent + (at[0] - c"0"), 1_000_000_000)
            at += 1
        scale += exponent_sign * exponent
    if at < end or not seen_digit:
        return NAN
    if scale == 0 or digits == 0:
        return sign * <double> digits
    if -23 < scale < 0:
        return sign * (digits / POWERS_OF_TEN[-scale])
    return sign * (digits * pow(10, scale))


def numbers(bytes data, Positions starts, Positions ends):
    """The value of each slice, or NaN where it is not a decimal number."""
    cdef const char* text = data
    cdef int64_t i
    values = np.empty(starts.shape[0], np.float64)
    cdef double[::1] out = values
    with nogil:
        for i in range(starts.shape[0]):
            out[i] = read_number(text + starts[i], text + ends[i])
    return values
