"""From words to emissions, with each word's own share of the scores summed once and kept.

slpy/tasks/tagging/scores.py says which templates are summed. A call reuses the memory of the last,
so one sentence costs little more than its share of a batch.
"""

cimport cython

from slpy._ext.base.key_table cimport fetch_key, find_key
from slpy._ext.features.attribute_hashes cimport word_hash
from slpy._ext.features.window_index cimport REACH, string_at

from unicodedata import normalize

import numpy as np

from slpy.base.arrays import zero_weights

cdef enum:
    # New strings are summed so many at a time.
    BATCH = 256


@cython.final
cdef class Target:
    """One chain's emission weights, and two empty Emissions of their layout."""

    def __init__(self, w, Emissions emissions, Emissions new_strings):
        self.w, self.emissions, self.new_strings = w, emissions, new_strings


@cython.final
cdef class WindowScorer:
    """Binds tokens to each target's emissions. Not to be shared between threads.

    `groups[k]` finds the features of the one word at `distances[k]`, as if it were the token, and
    `others` finds the rest. `outside` is [attribute, 2 * REACH]: the places past a sentence.
    """

    def __init__(self, hasher, outside, groups, distances, others, targets, kept_strings):
        self.hasher, self.hashes, self.others = hasher, outside, others
        self.groups, self.distances, self.targets = groups, distances, targets
        self.kept_strings, self.features, self.keys = kept_strings, Buffer(), Buffer()
        for target in targets:
            (<Target?>target).emissions.base_rows = len(groups)
        self._start_afresh(1)

    def bind(self, list strings, const int64_t[::1] offsets, cells):
        """`cells` is [column, token], and holds positions among the strings."""
        numbers = np.empty(len(strings) + 1, np.int32)
        cdef int32_t[::1] view = numbers
        self.number(strings, &view[0])
        cdef const int32_t[:, ::1] kept = numbers.take(cells)
        self.bind_tokens(kept.shape[1], &offsets[0], &kept[0, 0] if kept.shape[1] else NULL, None)
        self.features = Buffer()  # which may have grown large

    cdef int number(self, list strings, int32_t* numbers) except -1:
        cdef Py_ssize_t k, capacity = self.hashes.shape[1]
        cdef uint64_t* keys = <uint64_t*>self.keys.reserve(8 * len(strings))
        for k in range(len(strings)):
            keys[k] = word_hash(strings[k])
            fetch_key(self.numbers, keys[k])
        for k in range(len(strings)):
            numbers[k] = find_key(self.numbers, keys[k])
            if numbers[k] < 0:
                if self.n_strings == capacity:
                    self._start_afresh(len(strings))
                    return self.number(strings, numbers)
                if self.hasher.n_attributes:
                    self.hasher.hash_word(
                        normalize("NFC", strings[k]), &self.hashes[0, self.n_strings], capacity
                    )
                self.numbers.add(keys[k], self.n_strings)
                numbers[k] = self.n_strings
                self.n_strings += 1
        return self._sum_new_strings()

    cdef int bind_tokens(
        self, Py_ssize_t count, const int64_t* offsets, const int32_t* cells, Target only
    ) except -1:
        cdef Py_ssize_t n_templates = self.others.n_templates
        cdef int32_t* features = <int32_t*>self.features.reserve(4 * count * n_templates)
        cdef Tokens tokens = Tokens(count, offsets, cells, first(self.hashes), self.hashes.shape[1])
        cdef Target target
        with nogil:
            self.others.find(tokens, features, False)
        for target in self.targets:
            if only is None or target is only:
                target.emissions.resize(count, count * n_templates)
                with nogil:
                    target.emissions.set_items(NULL, n_templates, features, NULL)
                    self._point_at_sums(tokens, target.emissions)
        return 0

    cdef int _start_afresh(self, Py_ssize_t wanted) except -1:
        """Forget every string, so that memory stays bounded, and have room for so many."""
        cdef Py_ssize_t capacity = 2 * REACH + max(self.kept_strings, wanted)
        cdef Target target
        self.numbers, self.n_strings, self.n_summed = KeyTable(), 2 * REACH, 0
        if capacity > self.hashes.shape[1]:
            for target in self.targets:
                target.sums = zero_weights(capacity * len(self.groups) * target.emissions.width)
                target.emissions.base = target.sums
            hashes = np.zeros((self.hashes.shape[0], capacity), np.uint64)
            hashes[:, :2 * REACH] = np.asarray(self.hashes)[:, :2 * REACH]
            self.hashes = hashes
        return 0

    cdef int _sum_new_strings(self) except -1:
        cdef int32_t cells[BATCH]
        cdef int64_t offsets[2]
        cdef Tokens tokens = Tokens(0, NULL, NULL, first(self.hashes), self.hashes.shape[1])
        cdef Py_ssize_t k, group, n_groups = len(self.groups)
        cdef int32_t* features
        cdef WindowIndex index
        cdef Target target
        tokens.offsets, tokens.cells = &offsets[0], &cells[0]
        while self.n_summed < self.n_strings:
            tokens.count = min(<Py_ssize_t>BATCH, self.n_strings - self.n_summed)
            offsets[0], offsets[1] = 0, tokens.count
            for k in range(tokens.count):
                cells[k] = self.n_summed + k
            for group in range(n_groups):
                index = self.groups[group]
                features = <int32_t*>self.features.reserve(4 * tokens.count * index.n_templates)
                index.find(tokens, features, False)
                for target in self.targets:
                    target.new_strings.resize(tokens.count, tokens.count * index.n_templates)
                    target.new_strings.set_items(NULL, index.n_templates, features, NULL)
                    sum_into(target, self.n_summed * n_groups + group, n_groups)
            self.n_summed += tokens.count
        return 0

    cdef void _point_at_sums(self, Tokens tokens, Emissions emissions) noexcept nogil:
        cdef Py_ssize_t start = 0, stop, token, k, string, n_groups = emissions.base_rows
        cdef const int64_t* offsets = tokens.offsets
        while start < tokens.count:
            offsets += 1
            stop = offsets[0]
            for token in range(start, stop):
                for k in range(n_groups):
                    string = string_at(tokens.cells, token + self.distances[k], start, stop)
                    emissions.base_starts[token * n_groups + k] = (
                        (string * n_groups + k) * emissions.width
                    )
            start = stop


cdef inline const uint64_t* first(uint64_t[:, ::1] hashes) noexcept:
    return &hashes[0, 0] if hashes.shape[0] else NULL


cdef void sum_into(Target target, Py_ssize_t row, Py_ssize_t step) noexcept:
    """Score the new strings into every so many rows of the sums."""
    cdef Emissions strings = target.new_strings
    cdef Py_ssize_t k
    for k in range(strings.n_items):
        if k + 1 < strings.n_items:
            strings.fetch_rows(k + 1, &target.w[0])
        strings.score(k, &target.w[0], &target.sums[(row + k * step) * strings.width])
