"""A chain of joint tags as a problem for the solvers.

The weights are the JointSearch's. A record is a position and a tag for each token that is wrong.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t

from slpy._ext.base.buffer cimport Record
from slpy._ext.base.difference cimport Difference, Term
from slpy._ext.features.tag_scorer cimport TagScorer
from slpy._ext.problems.joint_loss cimport JointLoss
from slpy._ext.problems.joint_search cimport JointSearch
from slpy._ext.problems.problem cimport Problem, floor_for

# A tag that is further behind adds nothing to the log loss.
cdef double WIDEST_NATS = 16


@cython.final
cdef class JointProblem(Problem):
    """Tagged sentences: sentence s has the tokens from `offsets[s]`, and `gold` is [token].

    `costs` is [part]. A token's loss is the cost of the gold tag's parts that its tag lacks.
    """

    cdef JointSearch search
    cdef TagScorer scorer
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] gold
    cdef const float[::1] costs
    cdef JointLoss log_loss
    cdef tuple arguments

    def __init__(self, JointSearch search, offsets, gold, costs):
        self.arguments = search, offsets, gold, costs
        self.search, self.scorer = search, search.scorer
        self.offsets, self.gold, self.costs = offsets, gold, costs
        self.n_examples, self.n_weights = len(offsets) - 1, search.n_weights
        self.shared_start = self.scorer.dense.rare_start
        self.shared_stop = self.scorer.dense.rare_stop
        self.exact, self.has_marginals = False, True
        self.log_loss = JointLoss(self.scorer, search.viterbi, self.n_weights)

    def __reduce__(self):
        return JointProblem, self.arguments

    cdef int decode(
        self, Py_ssize_t example, const float[::1] w, float loss_scale, Record record
    ) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef const int32_t* parts = &self.scorer.parts[0]
        cdef const int64_t* part_offsets = &self.scorer.part_offsets[0]
        cdef int32_t* payload = record.extend(2 * length)
        cdef float* scores
        cdef Py_ssize_t position, k
        self.scorer.dense.fetch_items(start, start + length)
        self.search.begin(length)
        for position in range(length):
            if position + 1 < length:
                self.scorer.fetch_rows(start + position + 1, &w[0])
            scores = self.scorer.score_parts(start + position, &w[0])
            # As good as adding each cost to the tags that lack the part.
            for k in range(part_offsets[gold[position]], part_offsets[gold[position] + 1]):
                scores[parts[k]] -= loss_scale * self.costs[parts[k]]
            scores = self.scorer.sum_parts(&w[0])
            self.search.choose(position, scores, gold[position], self.search.margin)
        cdef const int32_t* path = self.search.finish(&w[0])
        record.size, record.loss = 0, 0
        for position in range(length):
            if path[position] != gold[position]:
                payload[record.size], payload[record.size + 1] = position, path[position]
                record.size += 2
                record.loss += self._loss(gold[position], path[position])
        return 0

    cdef double _loss(self, int32_t gold, int32_t tag) noexcept nogil:
        cdef const int32_t* parts = &self.scorer.parts[0]
        cdef const int64_t* offsets = &self.scorer.part_offsets[0]
        cdef Py_ssize_t k, other = offsets[tag]
        cdef double loss = 0
        for k in range(offsets[gold], offsets[gold + 1]):
            while other + 1 < offsets[tag + 1] and parts[other] < parts[k]:
                other += 1
            if parts[other] != parts[k]:
                loss += self.costs[parts[k]]
        return loss

    cdef int subtract(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef int32_t position, tag, gold_before, before
        cdef Py_ssize_t k
        for k in range(0, size, 2):
            position, tag = payload[k], payload[k + 1]
            self.scorer.subtract(start + position, gold[position], tag, d)
            gold_before = gold[position - 1] if position else self.scorer.n_tags
            before = payload[k - 1] if k and payload[k - 2] == position - 1 else gold_before
            self._subtract_step(gold_before, gold[position], before, tag, d)
            if position + 1 < length and not (k + 2 < size and payload[k + 2] == position + 1):
                self._subtract_step(gold[position], gold[position + 1], tag, gold[position + 1], d)
        return 0

    cdef int _subtract_step(
        self, int32_t gold_before, int32_t gold, int32_t before, int32_t tag, Difference d
    ) except -1 nogil:
        cdef Py_ssize_t view, n_views = self.search.viterbi.rows.shape[1]
        cdef int32_t first = self.scorer.n_weights, unlisted = self.n_weights - 1, gained, lost
        cdef Term* terms = d.room_for(2 * n_views + 1)
        cdef Py_ssize_t size = 0
        for view in range(n_views):
            gained = first + self.search.viterbi.place(gold_before, gold, view)
            lost = first + self.search.viterbi.place(before, tag, view)
            terms[size] = Term(gained, 1)
            size += gained != lost and gained != unlisted
            terms[size] = Term(lost, -1)
            size += gained != lost and lost != unlisted
        d.size += size
        return 0

    cdef double infer(
        self, Py_ssize_t example, const float[::1] w, double leeway, Record record
    ) except? -1 nogil:
        cdef Py_ssize_t start = self.offsets[example], length = self.offsets[example + 1] - start
        cdef const int32_t* gold = &self.gold[start]
        cdef const float* scores
        cdef Py_ssize_t position
        cdef double loss = 0
        # Training pushes rivals just past any fixed margin, and their loss would go unseen.
        cdef double floor = floor_for(leeway, length)
        cdef float margin = max(self.search.margin, min(-log(floor), WIDEST_NATS))
        if record is not None:
            record.loss = 0
        self.scorer.dense.fetch_items(start, start + length)
        self.search.begin(length)
        for position in range(length):
            if position + 1 < length:
                self.scorer.fetch_rows(start + position + 1, &w[0])
            scores = self.search.score(start + position, &w[0], NULL)
            self.search.choose(position, scores, gold[position], margin)
            loss += self.log_loss.infer_alone(
                position, scores, gold[position], &w[0], leeway, record
            )
        return loss + self.log_loss.infer(self.search.candidates, &w[0], leeway, record)

    cdef int subtract_part(self, Py_ssize_t example, int32_t part, Difference d) except -1 nogil:
        cdef Py_ssize_t start = self.offsets[example]
        return self.log_loss.subtract(start, &self.gold[start], part, d)

    cdef void expect_record(
        self, Py_ssize_t example, const int32_t* payload, Py_ssize_t size
    ) noexcept nogil:
        cdef Py_ssize_t k, token
        for k in range(0, size, 2):
            token = self.offsets[example] + payload[k]
            self.scorer.dense.fetch_items(token, token + 1)
