"""Numbers the features that templates find in a window around each token.

A feature is found by a 64-bit key, but saved as its definition: the template and the strings that
first gave it. So a model's features can be read, and do not depend on the hash.
"""

cimport cython

from slpy._ext.base.key_table cimport fetch_key, find_key

import numpy as np

cdef enum:
    # Keys are worked out for this many tokens before any is looked up, so that misses overlap.
    BLOCK = 32

LONGEST_REACH = REACH


@cython.final
cdef class WindowIndex:
    """Finds the feature that each template gives for each token. Threads need one each.

    Template t has the parts from `part_offsets[t]`, each a place and an attribute. A place is a
    column and a distance from the token. Templates of one family share features.
    """

    def __init__(self, families, part_offsets, part_places, part_attributes, columns, distances):
        self.families, self.part_offsets, self.n_templates = families, part_offsets, len(families)
        self.part_places, self.part_attributes = part_places, part_attributes
        self.place_columns, self.place_distances = columns, distances
        self.table = KeyTable()
        self.window = np.zeros((len(columns), BLOCK), np.int32)
        self.keys = np.zeros((len(families) + 1, BLOCK), np.uint64)

    def restore(
        self,
        const uint64_t[:, ::1] hashes,
        const int32_t[::1] templates,
        const int32_t[::1] strings,
    ):
        """Enter saved features, from their definitions. `hashes` is [attribute, string]."""
        cdef Py_ssize_t feature, part, k = 0, n = templates.shape[0]
        cdef uint64_t[::1] keys = np.zeros(n + BLOCK, np.uint64)
        cdef uint64_t key
        self.table.make_room(n)
        self.n_features = n
        with nogil:
            for feature in range(n):
                key = first_key(self.families[templates[feature]])
                for part in range(
                    self.part_offsets[templates[feature]], self.part_offsets[templates[feature] + 1]
                ):
                    key = with_part(key, hashes[self.part_attributes[part], strings[k]])
                    k += 1
                keys[feature] = key
            for feature in range(n):
                fetch_key(self.table, keys[feature + BLOCK])
                self.table.add(keys[feature] | 1, feature)

    def sharing(self, *templates):
        """An index of other templates among the same features. Neither may grow afterwards."""
        cdef WindowIndex other = WindowIndex(*templates)
        other.table = self.table
        return other

    def extract(
        self,
        const int64_t[::1] offsets,
        const int32_t[:, ::1] cells,
        const uint64_t[:, ::1] hashes,
        bint grow,
    ):
        """[token, template] features, and the definitions of the new ones if the index may `grow`.

        `cells` is [column, token], and holds positions among the strings of `hashes`.
        """
        result = np.empty((cells.shape[1], self.n_templates), np.int32)
        cdef int32_t[:, ::1] features = result
        cdef Tokens tokens = Tokens(cells.shape[1], &offsets[0], NULL, NULL, hashes.shape[1])
        self.new_templates, self.new_strings = Record(), Record()
        if grow:  # by Heaps' law, which spares most of the table's growing
            expected = <Py_ssize_t>(1.3 * self.n_templates * <double>tokens.count ** 0.8)
            self.table.make_room(self.n_features + expected)
        if result.size:
            tokens.cells, tokens.hashes = &cells[0, 0], &hashes[0, 0] if hashes.shape[0] else NULL
            with nogil:
                self.find(tokens, &features[0, 0], grow)
        return result, array_of(self.new_templates), array_of(self.new_strings)

    cdef int find(self, Tokens tokens, int32_t* features, bint grow) except -1 nogil:
        cdef Py_ssize_t first = 0, sentence = 0, size, template, k, stride = self.n_templates
        cdef const uint64_t* keys
        cdef int32_t* found
        while first < tokens.count:
            size = min(<Py_ssize_t>BLOCK, tokens.count - first)
            sentence = self._fill_window(tokens, first, size, sentence)
            for template in range(stride):
                self._make_keys(tokens, template, size)
            for k in range(size):
                fetch_key(self.table, self.keys[0, k])
            for template in range(stride):
                keys, found = &self.keys[template, 0], features + first * stride + template
                for k in range(size):
                    # The next template's. A CPU drops prefetches that come in a long burst.
                    fetch_key(self.table, keys[k + BLOCK])
                    found[k * stride] = find_key(self.table, keys[k] | 1)
                for k in range(size if grow else 0):
                    if found[k * stride] < 0:
                        self._add(tokens, template, k, found + k * stride)
            first += size
        return 0

    cdef Py_ssize_t _fill_window(
        self, Tokens tokens, Py_ssize_t first, Py_ssize_t size, Py_ssize_t sentence
    ) noexcept nogil:
        """Returns the sentence that the block ends in."""
        cdef Py_ssize_t token = first, start, stop, end, place, distance, k
        cdef const int32_t* cells
        cdef int32_t* strings
        while token < first + size:
            while tokens.offsets[sentence + 1] <= token:
                sentence += 1
            start, stop = tokens.offsets[sentence], tokens.offsets[sentence + 1]
            end = min(stop, first + size)
            for place in range(self.window.shape[0]):
                cells = tokens.cells + self.place_columns[place] * tokens.count
                strings, distance = &self.window[place, 0], self.place_distances[place]
                for k in range(token, end):
                    strings[k - first] = string_at(cells, k + distance, start, stop)
            token = end
        return sentence

    cdef void _make_keys(self, Tokens tokens, Py_ssize_t template, Py_ssize_t size) noexcept nogil:
        cdef uint64_t* keys = &self.keys[template, 0]
        cdef uint64_t first = first_key(self.families[template])
        cdef const uint64_t* hashes
        cdef const int32_t* strings
        cdef Py_ssize_t k, part
        for k in range(BLOCK):
            keys[k] = first
        for part in range(self.part_offsets[template], self.part_offsets[template + 1]):
            hashes = tokens.hashes + self.part_attributes[part] * tokens.n_strings
            strings = &self.window[self.part_places[part], 0]
            for k in range(size):
                keys[k] = with_part(keys[k], hashes[strings[k]])

    cdef int _add(
        self, Tokens tokens, Py_ssize_t template, Py_ssize_t k, int32_t* feature
    ) except -1 nogil:
        """Number the feature of the block's token k, unless a word lacks one of its attributes."""
        cdef Py_ssize_t start = self.part_offsets[template], stop = self.part_offsets[template + 1]
        cdef Py_ssize_t part, string
        for part in range(start, stop):
            string = self.window[self.part_places[part], k]
            if not tokens.hashes[self.part_attributes[part] * tokens.n_strings + string]:
                return 0
        feature[0] = find_key(self.table, self.keys[template, k] | 1)
        if feature[0] >= 0:  # an earlier token of the block had it too
            return 0
        cdef int32_t* strings = self.new_strings.extend(stop - start)
        for part in range(start, stop):
            strings[part - start] = self.window[self.part_places[part], k]
        self.new_templates.extend(1)[0] = template
        self.table.add(self.keys[template, k] | 1, self.n_features)
        feature[0] = self.n_features
        self.n_features += 1
        return 0


cdef inline uint64_t first_key(int64_t family) noexcept nogil:
    return <uint64_t>family * 0xBF58476D1CE4E5B9ULL


cdef inline uint64_t with_part(uint64_t key, uint64_t part) noexcept nogil:
    """The parts' hashes are well mixed, so the key is too. A table gets it odd, as 0 is no key."""
    return (key << 29 | key >> 35) * 0x9E3779B97F4A7C15ULL + part


cdef object array_of(Record record):
    return np.array(<int32_t[:record.size]>record.payload if record.size else [], np.int32)
