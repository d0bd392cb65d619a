"""The edit scripts that apply to each word, with a hash of the lemma that each would make.

No lemma is built, since all but one of a word's candidates lose. Model files depend on the hashes
and on the order of the casings, so neither may ever change.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Record

import numpy as np

cdef enum:
    N_CASINGS = 4

cdef uint64_t SEED = 0xCBF29CE484222325


cdef struct Candidate:
    uint64_t lemma
    int32_t edit
    # Twice the casing's number, plus 1 if it leaves the stem as the word spells it.
    int32_t casing

CANDIDATE = np.dtype([("lemma", np.uint64), ("edit", np.int32), ("casing", np.int32)])


cdef inline uint64_t extended(uint64_t state, str text, Py_ssize_t start, Py_ssize_t end):
    cdef Py_ssize_t k
    for k in range(start, end):
        state = (state ^ <uint64_t><Py_UCS4>text[k]) * <uint64_t>0x9E3779B97F4A7C15
        state ^= state >> 29
    return state


def text_hashes(list texts):
    hashes = np.empty(len(texts), np.uint64)
    cdef uint64_t[::1] view = hashes
    cdef Py_ssize_t k
    for k in range(len(texts)):
        view[k] = extended(SEED, texts[k], 0, len(texts[k]))
    return hashes


cpdef str lowered(str word):
    """In lower case, letter for letter: Python makes two letters of the Turkish İ."""
    cdef str lower = word.lower()
    return lower if len(lower) == len(word) else "".join([c.lower()[0] for c in word])


cpdef tuple casings(str word):
    """The word in lower case, capitalised, in capitals and as it is. All have its length."""
    cdef str lower = lowered(word), upper = word.upper()
    if len(upper) != len(word):
        upper = "".join([c.upper() if len(c.upper()) == 1 else c for c in word])
    return lower, upper[:1] + lower[1:], upper, word


@cython.final
cdef class EditIndex:
    """Finds edits by the ending that they cut.

    An edit is (cut prefix, new prefix, cut suffix, new suffix, whether it replaces a whole word).
    """

    cdef dict by_suffix
    cdef Py_ssize_t longest

    def __init__(self, edits):
        self.by_suffix = {}
        for number, edit in enumerate(edits):
            self.by_suffix.setdefault(edit[2], []).append((number, *edit))
        self.longest = max(map(len, self.by_suffix), default=0)

    def candidates(self, list words):
        """Where each word's candidates start, and the candidates. A word's make distinct lemmas."""
        offsets = np.zeros(len(words) + 1, np.int64)
        cdef int64_t[::1] ends = offsets[1:]
        cdef Record found = Record()
        cdef Py_ssize_t k
        for k in range(len(words)):
            PyErr_CheckSignals()
            self.add_word(casings(words[k]), found)
            ends[k] = found.size * sizeof(int32_t) // sizeof(Candidate)
        result = np.empty(offsets[len(words)], CANDIDATE)
        cdef Candidate[::1] view = result
        if found.size:
            memcpy(&view[0], found.payload, found.size * sizeof(int32_t))
        return offsets, result

    cdef int add_word(self, tuple spellings, Record found) except -1:
        cdef str lower = spellings[0], cut, prefix, suffix
        cdef Py_ssize_t size, start, end, first = found.size, n = len(lower)
        cdef uint64_t lemmas[N_CASINGS]
        cdef uint64_t state
        cdef int casing, number
        cdef bint is_whole
        for size in range(min(n, self.longest) + 1):
            end = n - size
            for number, cut, prefix, _, suffix, is_whole in self.by_suffix.get(lower[end:], ()):
                start = len(cut)
                if (end > 0 if is_whole else start >= end) or (start and not lower.startswith(cut)):
                    continue
                state = extended(SEED, prefix, 0, len(prefix))
                for casing in range(N_CASINGS):
                    lemmas[casing] = extended(
                        extended(state, spellings[casing], start, end), suffix, 0, len(suffix)
                    )
                for casing in range(N_CASINGS):
                    add_if_new(found, first, Candidate(
                        lemmas[casing], number, 2 * casing + (lemmas[casing] == lemmas[3])
                    ))
        return 0


cdef inline int add_if_new(Record found, Py_ssize_t first, Candidate new) except -1 nogil:
    cdef Py_ssize_t at, width = sizeof(Candidate) // sizeof(int32_t)
    at = found.size - width
    while at >= first:
        if (<Candidate*>(found.payload + at)).lemma == new.lemma:
            return 0
        at -= width
    (<Candidate*>found.extend(width))[0] = new
    return 0
