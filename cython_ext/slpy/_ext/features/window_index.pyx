"""Numbers the features that templates find in a window around each token.

A feature is found by a 64-bit key, but saved as its definition: the template and the strings that
first gave it. So a model's features can be read, and do not depend on the hash.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.key_table cimport KeyTable, fetch_key, find_key
from slpy._ext.base.system cimport mix

import numpy as np

cdef enum:
    # How far a template may look. The first 2 * REACH strings stand for places past a sentence.
    REACH = 16
    # Keys are worked out for this many tokens before any is looked up, so that misses overlap.
    BLOCK = 128
    AHEAD = 32

LONGEST_REACH = REACH


cdef struct Lookup:
    uint64_t key  # 0 where a word lacks the view
    int32_t position
    int32_t template


@cython.final
cdef class WindowIndex:
    """Template t has the parts from `part_offsets[t]`, each a place and a view.

    A place is a column and a distance from the token. Templates of one family share features.
    """

    cdef const int64_t[::1] families, part_offsets, part_places, part_views
    cdef const int64_t[::1] place_columns, place_distances
    cdef KeyTable table
    cdef readonly Py_ssize_t n_features

    def __init__(self, families, part_offsets, part_places, part_views, columns, distances):
        self.families, self.part_offsets = families, part_offsets
        self.part_places, self.part_views = part_places, part_views
        self.place_columns, self.place_distances = columns, distances
        self.table = KeyTable()

    def restore(
        self,
        const uint64_t[:, ::1] hashes,
        const int32_t[::1] templates,
        const int32_t[::1] strings,
    ):
        """Enter saved features, from their definitions. `hashes` is [view, string]."""
        cdef Py_ssize_t feature, part, k = 0, n = templates.shape[0]
        cdef uint64_t[::1] keys = np.zeros(n + AHEAD, np.uint64)
        cdef uint64_t key
        self.table.make_room(n)
        self.n_features = n
        with nogil:
            for feature in range(n):
                key = self.families[templates[feature]]
                for part in range(
                    self.part_offsets[templates[feature]], self.part_offsets[templates[feature] + 1]
                ):
                    key = with_part(key, hashes[self.part_views[part], strings[k]])
                    k += 1
                keys[feature] = finished(key)
            for feature in range(n):
                fetch_key(self.table, keys[feature + AHEAD])
                self.table.add(keys[feature], feature)

    def sharing(self, *templates):
        """An index of other templates among the same features. Neither may grow afterwards."""
        cdef WindowIndex other = WindowIndex(*templates)
        other.table = self.table
        return other

    def extract(self, offsets, cells, hashes, bint grow):
        """[token, template] features, and the definitions of the new ones if the index may `grow`.

        `cells` is [column, token], and holds positions among the strings of `hashes`.
        """
        features = np.empty((cells.shape[1], self.families.shape[0]), np.int32)
        extraction = Extraction(self, cells, hashes, features, grow)
        extraction.run(offsets)
        return features, array_of(extraction.new_templates), array_of(extraction.new_strings)


cdef inline uint64_t with_part(uint64_t key, uint64_t part) noexcept nogil:
    return (key << 29 | key >> 35) * 0x9E3779B97F4A7C15ULL + part


cdef inline uint64_t finished(uint64_t key) noexcept nogil:
    return mix(key) | 1  # 0 is no key


cdef object array_of(Record record):
    return np.array(<int32_t[:record.size]>record.payload if record.size else [], np.int32)


cdef inline int32_t string_at(
    const int32_t* cells, Py_ssize_t position, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if position < start:
        return REACH + position - start
    if position >= stop:
        return REACH + position - stop
    return cells[position]


def strings_around(
    const int64_t[::1] offsets, const int32_t[::1] cells, const int64_t[::1] distances
):
    """[token, distance]: the string that lies so far from each token."""
    result = np.empty((cells.shape[0], distances.shape[0]), np.int32)
    cdef int32_t[:, ::1] strings = result
    cdef Py_ssize_t sentence, start, stop, token, k
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, stop = offsets[sentence], offsets[sentence + 1]
            for token in range(start, stop):
                for k in range(distances.shape[0]):
                    strings[token, k] = string_at(&cells[0], token + distances[k], start, stop)
    return result


@cython.final
cdef class Extraction:
    """Works on a block of tokens, one template at a time, which keeps the branches regular."""

    cdef WindowIndex index
    cdef const int32_t[:, ::1] cells
    cdef const uint64_t[:, ::1] hashes
    cdef int32_t[:, ::1] features
    cdef bint grow
    cdef Record new_templates, new_strings
    # [string, template]: a template that looks at one place is looked up once for each distinct
    # string. It holds the feature + 2, so that 0 means not yet.
    cdef int32_t[:, ::1] memo
    cdef int64_t[::1] memo_places
    # The block: its first token, its size, its [place, token] strings and what is left to find.
    cdef Py_ssize_t first, size, n_lookups
    cdef int32_t[:, ::1] window
    cdef unsigned char[::1] lookups

    def __init__(self, WindowIndex index, cells, hashes, features, bint grow):
        self.index, self.cells, self.hashes = index, cells, hashes
        self.features, self.grow = features, grow
        self.new_templates, self.new_strings = Record(), Record()
        self.memo = np.zeros((hashes.shape[1], features.shape[1]), np.int32)
        self.memo_places = np.full(features.shape[1], -1, np.int64)
        cdef Py_ssize_t template, start, stop
        for template in range(features.shape[1]):
            start, stop = index.part_offsets[template], index.part_offsets[template + 1]
            if len(set(index.part_places[start:stop])) == 1:
                self.memo_places[template] = index.part_places[start]
        self.window = np.zeros((index.place_columns.shape[0], BLOCK), np.int32)
        self.lookups = np.empty((BLOCK * features.shape[1] + 1) * sizeof(Lookup), np.uint8)

    def run(self, const int64_t[::1] offsets):
        cdef const Lookup* lookups = <Lookup*>&self.lookups[0]
        cdef Py_ssize_t sentence = 0, template, k, n_tokens = self.features.shape[0]
        with nogil:
            while self.first < n_tokens:
                self.size, self.n_lookups = min(<Py_ssize_t>BLOCK, n_tokens - self.first), 0
                sentence = self._fill_window(&offsets[0], sentence)
                for template in range(self.features.shape[1]):
                    self._prepare(template)
                for k in range(-AHEAD, self.n_lookups):
                    if k + AHEAD < self.n_lookups:
                        fetch_key(self.index.table, lookups[k + AHEAD].key)
                    if k >= 0:
                        self._resolve(lookups + k)
                self.first += self.size

    cdef Py_ssize_t _fill_window(self, const int64_t* offsets, Py_ssize_t sentence) noexcept nogil:
        cdef Py_ssize_t k, place
        for k in range(self.size):
            while offsets[sentence + 1] <= self.first + k:
                sentence += 1
            for place in range(self.window.shape[0]):
                self.window[place, k] = string_at(
                    &self.cells[self.index.place_columns[place], 0],
                    self.first + k + self.index.place_distances[place],
                    offsets[sentence],
                    offsets[sentence + 1],
                )
        return sentence

    cdef void _prepare(self, Py_ssize_t template) noexcept nogil:
        """Fill in the features that are remembered, and list the others."""
        cdef int32_t wanted[BLOCK]
        cdef uint64_t keys[BLOCK]
        cdef Py_ssize_t k, part, count = self._recall(template, wanted)
        cdef Lookup* lookups = <Lookup*>&self.lookups[0] + self.n_lookups
        cdef const uint64_t* hashes
        cdef const int32_t* strings
        cdef uint64_t seen
        for k in range(count):
            keys[k] = self.index.families[template]
        for part in range(self.index.part_offsets[template], self.index.part_offsets[template + 1]):
            hashes = &self.hashes[self.index.part_views[part], 0]
            strings = &self.window[self.index.part_places[part], 0]
            for k in range(count):
                seen = hashes[strings[wanted[k]]]
                keys[k] = with_part(keys[k], seen) if (seen != 0) & (keys[k] != 0) else 0
        for k in range(count):
            lookups[k] = Lookup(finished(keys[k]) if keys[k] else 0, wanted[k], template)
        self.n_lookups += count

    cdef inline Py_ssize_t _recall(self, Py_ssize_t template, int32_t* wanted) noexcept nogil:
        cdef Py_ssize_t k, count = 0, stride = self.features.shape[1]
        cdef const int32_t* memo = &self.memo[0, template]
        cdef int32_t* results = &self.features[self.first, template]
        cdef const int32_t* strings
        cdef int32_t known
        if self.memo_places[template] < 0:
            for k in range(self.size):
                wanted[k] = k
            return self.size
        strings = &self.window[self.memo_places[template], 0]
        for k in range(self.size):
            known = memo[strings[k] * stride]
            results[k * stride], wanted[count] = known - 2, k
            count += not known
        return count

    cdef inline int _resolve(self, const Lookup* lookup) except -1 nogil:
        cdef int32_t feature = find_key(self.index.table, lookup.key)
        cdef Py_ssize_t place = self.memo_places[lookup.template]
        if self.grow and feature < 0 and lookup.key:
            feature = self._add(lookup)
        self.features[self.first + lookup.position, lookup.template] = feature
        if place >= 0:
            self.memo[self.window[place, lookup.position], lookup.template] = feature + 2
        return 0

    cdef int32_t _add(self, const Lookup* lookup) except -1 nogil:
        cdef const int64_t* parts = &self.index.part_offsets[lookup.template]
        cdef Py_ssize_t part, feature = self.index.n_features
        cdef int32_t* strings = self.new_strings.extend(parts[1] - parts[0])
        self.index.table.add(lookup.key, feature)
        self.new_templates.extend(1)[0] = lookup.template
        for part in range(parts[0], parts[1]):
            strings[part - parts[0]] = self.window[self.index.part_places[part], lookup.position]
        self.index.n_features += 1
        return feature
