"""The search for a sentence's best joint tags, and how sure they are.

As in MarMoT (Müller, Schmid and Schütze 2013), each token keeps the few tags that score best
without transitions, and Viterbi runs over those. The weights are the TagScorer's, then the
transitions', and last a 0.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memcpy

from slpy._ext.base.buffer cimport Buffer
from slpy._ext.base.vector cimport places_above, row_max
from slpy._ext.decode.candidate_marginals cimport CandidateMarginals
from slpy._ext.decode.candidate_viterbi cimport (
    MOST_CANDIDATES, Candidates, CandidateViterbi, Column, add_best
)
from slpy._ext.features.tag_scorer cimport TagScorer
from slpy._ext.features.window_scorer cimport WindowScorer

import numpy as np

cdef enum:
    # A token's rows are fetched this many tokens before it is scored.
    AHEAD = 3

# A label whose own score is this many nats behind the answer's gets no probability.
cdef double RIVAL_NATS = 10


@cython.final
cdef class JointSearch:
    """Finds a sentence's best tags among its candidates. Threads need one each.

    `labels` is [tag, column]. A candidate scores within `margin` of its token's best tag.
    """

    def __init__(self, TagScorer scorer, transitions, n_transitions, labels, margin):
        self.arguments = scorer, transitions, n_transitions, labels, margin
        self.scorer, self.labels, self.margin = scorer, labels, margin
        self.viterbi, self.memory = CandidateViterbi(*transitions), Buffer()
        self.n_weights = scorer.n_weights + n_transitions + 1
        self.found = np.zeros(scorer.width, np.uint16)
        self.zeros = np.zeros(scorer.width, np.float32)

    def __reduce__(self):
        return JointSearch, self.arguments

    cdef int begin(self, Py_ssize_t length) except -1 nogil:
        self.candidates = <Candidates*>self.memory.reserve(length * sizeof(Candidates))
        self.viterbi.lattice(length)
        return 0

    cdef void choose(
        self, Py_ssize_t position, const float* scores, int32_t kept, float margin
    ) noexcept nogil:
        """Make a position's candidates from [tag] scores. Unless it is -1, `kept` is one."""
        cdef uint16_t* found = &self.found[0]
        cdef Py_ssize_t width = self.scorer.width
        cdef float floor = row_max(scores, width) - margin
        cdef Py_ssize_t count = places_above(found, width, scores, &self.zeros[0], floor)
        while count and found[count - 1] >= self.scorer.n_tags:  # only after an overflow
            count -= 1
        self.take(position, scores, kept, count)

    cdef void take(
        self, Py_ssize_t position, const float* scores, int32_t kept, Py_ssize_t count
    ) noexcept nogil:
        """The same, from the best of the first `count` tags in `found`."""
        cdef Candidates* candidates = self.candidates + position
        cdef Column* column = self.viterbi.columns + position
        cdef Py_ssize_t k
        candidates.count, candidates.labels[0] = kept >= 0 or not count, max(kept, 0)
        add_best(candidates, scores, &self.found[0], count)
        for k in range(candidates.count):
            column.scores[k] = scores[candidates.labels[k]]

    cdef const int32_t* finish(self, const float* w) noexcept nogil:
        self.viterbi.search(self.candidates, w + self.scorer.n_weights)
        return self.viterbi.path

    cdef float* score(self, Py_ssize_t token, const float* w, const int32_t* given) noexcept nogil:
        """[tag] scores, with minus infinity for all but the tags that best fit the given labels."""
        self.scorer.score_parts(token, w)
        cdef float* scores = self.scorer.sum_parts(w)
        cdef Py_ssize_t column, tag
        cdef bint fits
        for column in range(self.labels.shape[1] if given else 0):
            fits = False
            for tag in range(self.scorer.n_tags if given[column] >= 0 else 0):
                fits |= self.labels[tag, column] == given[column] and scores[tag] > -INFINITY
            for tag in range(self.scorer.n_tags if fits else 0):
                if self.labels[tag, column] != given[column]:
                    scores[tag] = -INFINITY
        return scores

    cdef const int32_t* search(
        self, Py_ssize_t start, Py_ssize_t stop, const float* w, const int32_t* given,
        float* kept,
    ) except NULL nogil:
        """The best tags. Unless it is NULL, `kept` gets the scores, [position, tag]."""
        cdef const int32_t* labels
        cdef const float* scores
        cdef Py_ssize_t token
        self.begin(stop - start)
        for token in range(start, stop):
            if token + AHEAD < self.scorer.dense.n_items:
                self.scorer.fetch_rows(token + AHEAD, w)
            labels = given + token * self.labels.shape[1] if given else NULL
            scores = self.score(token, w, labels)
            self.choose(token - start, scores, -1, self.margin)
            if kept:
                memcpy(kept + (token - start) * self.scorer.width, scores, 4 * self.scorer.width)
        return self.finish(w)

    def tag(self, const float[::1] w, const int64_t[::1] offsets, const int32_t[:, ::1] given=None):
        """[token]: the best tag. `given` is [token, column]: a label to keep, or -1.

        If no tag has all of a token's given labels, those of the earlier columns count first.
        """
        cdef Py_ssize_t sentence, start, stop, token, n_tokens = self.scorer.dense.n_items
        self._check(w, 0, offsets[offsets.shape[0] - 1], given)
        result = np.empty(n_tokens, np.int32)
        cdef int32_t[::1] tags = result
        cdef const int32_t* path
        cdef const int32_t* labels = &given[0, 0] if given is not None and n_tokens else NULL
        with nogil:
            for sentence in range(offsets.shape[0] - 1):
                start, stop = offsets[sentence], offsets[sentence + 1]
                path = self.search(start, stop, &w[0], labels, NULL)
                for token in range(start, stop):
                    tags[token] = path[token - start]
        return result

    def assess(
        self, const float[::1] w, const int64_t[::1] offsets, const int32_t[:, ::1] given,
        dict scales,
    ):
        """Tags and their marginals, [column, token, rival], for the columns that have a scale.

        The first rival is what `tag` gives. The others are the best tags of the column's other
        labels. A tagging's probability is proportional to exp(scale * its score).
        """
        cdef Py_ssize_t sentence, start, stop, token, k, n_tokens = self.scorer.dense.n_items
        self._check(w, 0, offsets[offsets.shape[0] - 1], given)
        shape = len(scales), n_tokens, MOST_CANDIDATES
        result = np.zeros(shape, np.int32), np.zeros(shape)
        cdef int32_t[:, :, ::1] tags = result[0]
        cdef double[:, :, ::1] shares = result[1]
        cdef const int64_t[::1] columns = np.array(list(scales), np.int64)
        cdef const double[::1] factors = np.array(list(scales.values()), np.float64)
        cdef Rivals rivals = Rivals(self)
        cdef const int32_t* labels = &given[0, 0] if given is not None and n_tokens else NULL
        cdef const int32_t* path
        with nogil:
            for sentence in range(offsets.shape[0] - 1):
                start, stop = offsets[sentence], offsets[sentence + 1]
                path = self.search(start, stop, &w[0], labels, rivals.begin(stop - start))
                for k in range(columns.shape[0]):
                    rivals.weigh(path, columns[k], factors[k], &w[0])
                    for token in range(start, stop):
                        rivals.copy(token - start, &tags[k, token, 0], &shares[k, token, 0])
        return result

    def scores(
        self, const float[::1] w, Py_ssize_t start, Py_ssize_t stop,
        const int32_t[:, ::1] given=None,
    ):
        """[token, tag] for a range of tokens."""
        self._check(w, start, stop, given)
        result = np.empty((stop - start, self.scorer.n_tags), np.float32)
        cdef float[:, ::1] rows = result
        cdef const float* scores
        cdef const int32_t* labels = NULL
        cdef Py_ssize_t token, tag
        for token in range(start, stop):
            if given is not None:
                labels = &given[token, 0]
            scores = self.score(token, &w[0], labels)
            for tag in range(self.scorer.n_tags):
                rows[token - start, tag] = scores[tag]
        return result

    cdef int _check(
        self, const float[::1] w, Py_ssize_t start, Py_ssize_t stop, const int32_t[:, ::1] given
    ) except -1:
        if w.shape[0] != self.n_weights or not 0 <= start <= stop <= self.scorer.dense.n_items:
            raise ValueError("the weights or the tokens do not fit")
        if given is not None and (given.shape[0] < stop or given.shape[1] != self.labels.shape[1]):
            raise ValueError("the given labels do not fit")
        return 0


@cython.final
cdef class Rivals:
    """A sentence's answers beside the best tags of one column's other labels, with marginals.

    A token's best tags may all have one UPOS, so the search's own candidates would not do.
    """

    # It has the rivals as its candidates.
    cdef JointSearch search
    cdef CandidateMarginals marginals
    cdef Buffer memory
    # [position, tag]
    cdef float* scores
    # [label]: its place among the rivals that have been found, or -1.
    cdef int32_t[::1] places

    def __init__(self, JointSearch search):
        self.search, self.memory = JointSearch(*search.arguments), Buffer()
        self.marginals = CandidateMarginals(self.search.viterbi)
        self.places = np.full(search.scorer.n_tags, -1, np.int32)

    cdef float* begin(self, Py_ssize_t length) except NULL nogil:
        """Where to write the sentence's scores."""
        self.search.begin(length)
        self.scores = <float*>self.memory.reserve(4 * length * self.search.scorer.width)
        return self.scores

    cdef int weigh(
        self, const int32_t* path, Py_ssize_t column, double scale, const float* w
    ) except -1 nogil:
        cdef Py_ssize_t position
        for position in range(self.search.viterbi.length):
            self._choose(position, path[position], column, RIVAL_NATS / scale)
        self.marginals.run(self.search.candidates, w + self.search.scorer.n_weights, scale)
        return 0

    cdef void _choose(
        self, Py_ssize_t position, int32_t answer, Py_ssize_t column, float reach
    ) noexcept nogil:
        cdef Py_ssize_t k, place, count = 0, width = self.search.scorer.width
        cdef const float* scores = self.scores + position * width
        cdef uint16_t* found = &self.search.found[0]
        cdef int32_t label, own = self.search.labels[answer, column]
        cdef float floor = scores[answer] - reach
        cdef Py_ssize_t n_found = places_above(found, width, scores, &self.search.zeros[0], floor)
        for k in range(n_found):
            label = self.search.labels[found[k], column] if found[k] < self.places.shape[0] else own
            place = self.places[label]
            if place >= 0:
                found[place] = found[k] if scores[found[k]] > scores[found[place]] else found[place]
            elif label != own:
                found[count], self.places[label] = found[k], count
                count += 1
        for k in range(count):
            self.places[self.search.labels[found[k], column]] = -1
        self.search.take(position, scores, answer, count)

    cdef void copy(self, Py_ssize_t position, int32_t* tags, double* shares) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.search.candidates[position].count):
            tags[k] = self.search.candidates[position].labels[k]
            shares[k] = min(self.marginals.beliefs[position].marginals[k], 1)


@cython.final
cdef class WordTagger:
    """Labels a list of words with no corpus in between. `labels` has one for each tag."""

    cdef WindowScorer scorer
    cdef JointSearch search
    cdef const float[::1] w
    cdef list labels
    cdef Buffer cells

    def __init__(self, WindowScorer scorer, JointSearch search, w, list labels):
        self.scorer, self.search, self.w, self.labels = scorer, search, w, labels
        self.cells = Buffer()

    def label(self, list words):
        words = words[:]  # another thread may change the caller's list
        cdef Py_ssize_t k, length = len(words)
        cdef int64_t[2] offsets = [0, length]
        cdef int32_t* cells = <int32_t*>self.cells.reserve(4 * length)
        cdef const int32_t* path
        if not length:
            return []
        self.scorer.number(words, cells)
        self.scorer.bind_tokens(length, offsets, cells, None)
        with nogil:
            path = self.search.search(0, length, &self.w[0], NULL, NULL)
        return [self.labels[path[k]] for k in range(length)]
