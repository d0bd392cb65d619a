"""Flattens tokens that are dicts or lists of features, as python-crfsuite takes them."""

cimport cython
from cpython.unicode cimport PyUnicode_Concat
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Buffer

from collections.abc import Mapping
from numbers import Real
from unicodedata import normalize

import numpy as np


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)
    int Py_EnterRecursiveCall(const char*) except *
    void Py_LeaveRecursiveCall()

cdef enum:
    SLOTS = 1024

cdef tuple COLLECTIONS = (dict, list, tuple, set, frozenset, Mapping)
cdef tuple NUMBERS = (int, float, Real, np.bool_)


cdef struct Entry:
    double value
    int32_t feature
    # The entry before it in the same slot, plus 1.
    int64_t earlier


@cython.final
cdef class TokenFeatures:
    """Gathers the features of one token after another. A token's repeats are added up.

    Names are numbered as they come; or by `known`, and then any other is -1.
    """

    # The number of each name, which is in NFC.
    cdef readonly dict numbers
    cdef bint may_grow
    cdef list offsets
    cdef Buffer memory
    cdef Entry* entries
    cdef int64_t size, token_start
    # A hash table by which repeats are found: each slot's latest entry, plus 1.
    cdef int64_t latest[SLOTS]

    def __init__(self, dict known=None):
        self.numbers, self.may_grow = {} if known is None else known, known is None
        self.offsets, self.memory = [0], Buffer()

    def add(self, tokens):
        """Returns how many there were."""
        cdef Py_ssize_t before = len(self.offsets)
        for token in tokens:
            if not isinstance(token, COLLECTIONS):
                raise TypeError(
                    f"expected a dict or list of features for each token, found {kind(token)}"
                )
            self.token_start = self.size
            self._add_all("", token)
            self.offsets.append(self.size)
        return len(self.offsets) - before

    def arrays(self):
        """Each token's offset; and [entry] features and values, which may have become infinite."""
        results = np.empty(self.size, np.int32), np.empty(self.size, np.float32)
        cdef int32_t[::1] features = results[0]
        cdef float[::1] values = results[1]
        cdef Py_ssize_t k
        for k in range(self.size):
            features[k], values[k] = self.entries[k].feature, <float>self.entries[k].value
        return np.array(self.offsets, np.int64), *results

    cdef int _add_all(self, prefix, features) except -1:
        if isinstance(features, (set, frozenset)):
            # A set's order varies between runs, and a model's bytes must not.
            features = sorted([text(name) for name in features])
        if isinstance(features, (list, tuple)):
            for name in features:
                self._add(PyUnicode_Concat(prefix, text(name)), 1)
            return 0
        Py_EnterRecursiveCall(" in a token's features")  # a dict may hold itself
        try:
            for key, value in features.items():
                self._add_value(PyUnicode_Concat(prefix, text(key)), value)
        finally:
            Py_LeaveRecursiveCall()
        return 0

    cdef int _add_value(self, name, value) except -1:
        if isinstance(value, (str, bytes)):
            return self._add(f"{name}:{text(value)}", 1)
        if isinstance(value, NUMBERS):
            return self._add(name, float(value))
        if is_vector(value):
            for place, number in enumerate(value):
                if not isinstance(number, NUMBERS):
                    raise TypeError(f"the feature {name!r} mixes numbers with {kind(number)}")
                self._add(f"{name}:{place}", float(number))
            return 0
        if isinstance(value, COLLECTIONS):
            return self._add_all(name + ":", value)
        raise TypeError(f"the feature {name!r} must be text or a number, not {kind(value)}")

    cdef int _add(self, name, double value) except -1:
        if not PyUnicode_IS_ASCII(name):
            name = normalize("NFC", name)
        cdef int32_t feature = self.numbers.get(name, -1)
        if feature < 0 and self.may_grow:
            feature = len(self.numbers)
            self.numbers[name] = feature
        cdef int64_t* latest = &self.latest[(feature + 1) % SLOTS]
        cdef int64_t other = latest[0] if feature >= 0 else 0
        while other > self.token_start:
            if self.entries[other - 1].feature == feature:
                self.entries[other - 1].value += value
                return 0
            other = self.entries[other - 1].earlier
        self.entries = <Entry*>self.memory.reserve((self.size + 1) * sizeof(Entry))
        self.entries[self.size] = Entry(value, feature, latest[0])
        self.size += 1
        latest[0] = self.size
        return 0


cdef bint is_vector(value) except -1:
    """Such as a word's embedding. A list of names is a set of features instead."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return isinstance(value, (list, tuple)) and len(value) > 0 and isinstance(value[0], NUMBERS)


cdef object text(name):
    if isinstance(name, str):
        return name
    if isinstance(name, bytes):
        return name.decode()
    raise TypeError(f"a feature's name must be text, not {kind(name)}")


cdef object kind(value):
    return type(value).__name__
