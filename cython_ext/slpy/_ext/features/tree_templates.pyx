"""Hashes feature templates over up to three words, one sentence at a time.

An atom is the hash of something about one word, such as its tag. A feature's hash is the sum of
its atoms, each times a constant of its own. So a word's share in every template is worked out
once, and a feature of any two or three words then costs two additions.

Model files depend on this arithmetic, so it must never change.
"""

cimport cython
from libc.string cimport memcpy, memset

from slpy._ext.base.system cimport mix

import numpy as np

cdef enum:
    # How far from a word a template may look.
    MARGIN = 2

cdef uint32_t ROOT_ATOM = 0x6A09E667U
cdef uint32_t OUTSIDE_ATOM = 0xBB67AE85U

MAX_OFFSET = MARGIN
MAX_CLASSES = CLASSES


@cython.final
cdef class TemplateHasher:
    """
    atoms: (rows, atoms). classes: (rows,), below MAX_CLASSES. offsets: where sentences start.
    factors: rows of (template, role, offset from the word, atom).
    family_starts: where each family of templates starts, and where the last ends.
    table_size: a power of two.
    votes: None, or a number for each arc: for each sentence in turn, [dependent - 1, head].
    """

    def __init__(self, atoms, classes, offsets, factors, family_starts, table_size, votes):
        self.arguments = atoms, classes, offsets, factors, family_starts, table_size, votes
        self.votes = votes
        if votes is not None:
            lengths = np.diff(offsets)
            self.vote_starts = np.append(0, np.cumsum(lengths * (lengths + 1)))
            if len(votes) != self.vote_starts[len(lengths)]:
                raise ValueError("the votes do not fit the sentences")
        self.atoms, self.classes, self.offsets = atoms, classes, offsets
        self.family_starts, self.table_size = family_starts, table_size
        self.n_sentences, self.n_rows, self.sentence = len(offsets) - 1, len(atoms), -1
        self.n_templates, self.n_factors = family_starts[len(family_starts) - 1], len(factors)
        self.factor_memory, self.seed_memory = Buffer(), Buffer()
        self.window_memory, self.share_memory = Buffer(), Buffer()

        self.factors = <Factor*>self.factor_memory.reserve(self.n_factors * sizeof(Factor))
        cdef int k, template, role, offset, atom
        for k, (template, role, offset, atom) in enumerate(factors):
            self.factors[k] = Factor(
                offset * self.atoms.shape[1] + atom,
                role * self.n_templates + template,
                <uint32_t>mix(2 * k + 1) | 1,
            )
        cdef size_t size = ROLES * self.n_templates * sizeof(uint32_t)
        self.seeds = <uint32_t*>memset(self.seed_memory.reserve(size), 0, size)
        for template in range(self.n_templates):
            self.seeds[template] = <uint32_t>mix(2 * template + 2)

    def __reduce__(self):
        return TemplateHasher, self.arguments

    cdef int load(self, Py_ssize_t sentence) except -1 nogil:
        if sentence == self.sentence:
            return 0
        self.sentence = -1
        self.start = self.offsets[sentence]
        self.n = self.offsets[sentence + 1] - self.start
        if self.votes is not None:
            self.own_votes = &self.votes[self.vote_starts[sentence]]
        self.shares = <uint32_t*>self.share_memory.reserve(
            <size_t>(self.n + 2) * ROLES * self.n_templates * sizeof(uint32_t)
        )
        cdef const uint32_t* root = self.fill_window()
        cdef int word, width = self.atoms.shape[1]
        for word in range(self.n + 1):
            self.share_out(root + word * width, word)
        self.share_out(root + (self.n + 1 + MARGIN) * width, self.n + 1)
        self.sentence = sentence
        return 0

    cdef uint32_t* fill_window(self) except NULL nogil:
        """Lay out the atoms with margins, the right one wide enough to hold the word "none"."""
        cdef Py_ssize_t k, width = self.atoms.shape[1], size = (self.n + 2 + 3 * MARGIN) * width
        cdef uint32_t* window = <uint32_t*>self.window_memory.reserve(size * sizeof(uint32_t))
        cdef uint32_t* root = window + MARGIN * width
        cdef const uint32_t* atoms = &self.atoms[self.start, 0]
        for k in range(size):
            window[k] = OUTSIDE_ATOM
        for k in range(width):
            root[k] = ROOT_ATOM
        for k in range(self.n * width):
            root[width + k] = <uint32_t>mix(<size_t>atoms[k] + 1)
        return root

    cdef void share_out(self, const uint32_t* atoms, int word) noexcept nogil:
        cdef uint32_t* shares = self.shares + word * ROLES * self.n_templates
        cdef const Factor* factors = self.factors
        cdef int k
        memcpy(shares, self.seeds, ROLES * self.n_templates * sizeof(uint32_t))
        for k in range(self.n_factors):
            shares[factors[k].share] += atoms[factors[k].source] * factors[k].multiplier
