"""The loops of dual coordinate descent: taking in a pass's outputs, and sweeping the cache."""

cimport cython
from libc.stdint cimport int32_t

from slpy._ext.base.system cimport Heartbeat, Shuffler, nap
from slpy._ext.learn.feed cimport Feed
from slpy._ext.learn.working_sets cimport STAGES, WorkingSets

import numpy as np

cdef enum:
    # Between looks at the mailboxes.
    VISITS_AT_A_TIME = 8


@cython.final
cdef class DualLearner:
    cdef WorkingSets sets
    cdef Shuffler shuffler
    cdef Heartbeat heartbeat
    # Each example's share of the gap: when it was last decoded, and among its cached outputs.
    cdef double[::1] decoded_gaps
    cdef double[::1] cached_gaps
    # The sweep under way.
    cdef int32_t[::1] queue
    cdef Py_ssize_t queued, position
    cdef readonly Py_ssize_t visits

    def __init__(self, WorkingSets sets, Shuffler shuffler, Heartbeat heartbeat):
        self.sets, self.shuffler, self.heartbeat = sets, shuffler, heartbeat
        self.decoded_gaps = np.zeros(sets.n_sets)
        self.cached_gaps = np.zeros(sets.n_sets)
        self.queue = np.zeros(sets.n_sets, np.int32)

    @property
    def gap(self):
        """primal - dual: exact after `collect` of a whole pass, and else an estimate."""
        return float(np.sum(self.decoded_gaps))

    def collect(self, Feed feed):
        """Cache a pass's outputs under fixed weights. Who decodes which makes no difference."""
        cdef double gap
        with nogil:
            while feed.outstanding:
                self.heartbeat.beat()
                if feed.receive() or feed.decode_next(self.sets.w):
                    self._expect_after(feed)
                    gap = self.sets.offer(&feed.output, feed.record.payload, True)
                    self.decoded_gaps[feed.output.example] = gap
                    self.cached_gaps[feed.output.example] = gap
                else:
                    nap()

    def learn(self, Feed feed):
        """Decode each example in turn, and learn from it at once."""
        with nogil:
            while feed.decode_next(self.sets.w):
                self.heartbeat.beat()
                self._learn(feed, True)

    def learn_while_decoding(self, Feed feed, double floor, double sweeps):
        """Learn from workers' outputs as they come, and sweep in between.

        Once it is ahead of `sweeps` sweeps a pass, the learner helps to decode.
        """
        cdef Py_ssize_t total = feed.outstanding, visits_before = self.visits
        cdef bint is_ahead
        with nogil:
            while feed.outstanding:
                self.heartbeat.beat()
                if feed.receive():
                    self._learn(feed, False)
                    continue
                is_ahead = self.visits - visits_before >= sweeps * (total - feed.outstanding)
                if not is_ahead and self._sweep_on(floor):
                    continue
                if feed.decode_next(self.sets.w):
                    self._learn(feed, True)
                elif not self._sweep_on(floor):
                    nap()

    def visit(self, const int32_t[::1] examples):
        """Improve these examples, in this order."""
        self.queue[:examples.shape[0]] = examples
        self.position, self.queued = 0, examples.shape[0]
        self._finish_sweep()

    def sweep(self, double floor):
        """Visit each example whose share of the gap is above `floor`; return the shares' sum."""
        self._queue_examples(floor)
        self._finish_sweep()
        return float(np.sum(self.cached_gaps))

    cdef int _finish_sweep(self) except -1:
        with nogil:
            while self.position < self.queued:
                self._visit_some()
                self.heartbeat.beat()
        return 0

    cdef int _learn(self, Feed feed, bint fresh) except -1 nogil:
        self._expect_after(feed)
        cdef double gap = self.sets.learn(&feed.output, feed.record.payload, fresh)
        self.decoded_gaps[feed.output.example] = self.cached_gaps[feed.output.example] = gap
        return 0

    cdef inline void _expect_after(self, Feed feed) noexcept nogil:
        # Outputs arrive in about the order of the pass, whoever decodes them.
        cdef Py_ssize_t left = feed.outstanding + 1
        self._expect(&feed.order[feed.size - left], left)

    cdef int _sweep_on(self, double floor) except -1 nogil:
        if self.position == self.queued:
            self._queue_examples(floor)
        if not self.queued:
            self.visits += self.sets.n_sets // 16 + 1  # so as not to look again at once
            return False
        self._visit_some()
        return True

    cdef void _queue_examples(self, double floor) noexcept nogil:
        cdef Py_ssize_t example
        self.position = self.queued = 0
        for example in range(self.sets.n_sets):
            if self.sets.sets[example].used and self.cached_gaps[example] >= floor:
                self.queue[self.queued] = example
                self.queued += 1
        self.shuffler.permute(&self.queue[0], self.queued)

    cdef inline void _expect(self, const int32_t* examples, Py_ssize_t count) noexcept nogil:
        """While visiting the first of these examples, get ready for those that follow."""
        cdef int stage
        if count > STAGES:
            for stage in range(STAGES):
                self.sets.expect(examples[STAGES - stage], stage)

    cdef int _visit_some(self) except -1 nogil:
        cdef Py_ssize_t k, stop = min(self.position + VISITS_AT_A_TIME, self.queued)
        for k in range(self.position, stop):
            self._expect(&self.queue[k], self.queued - k)
            self.cached_gaps[self.queue[k]] = self.sets.improve(self.queue[k])
        self.visits += stop - self.position
        self.position = stop
        return 0


def squared_distance(const float[::1] w, const float[::1] origin):
    """|w - origin|^2, summed in float64. None is the zero vector."""
    cdef double sums[8]
    cdef double offset
    cdef Py_ssize_t k, lane, whole = w.shape[0] // 8 * 8
    sums[:] = [0] * 8
    if origin is None:
        for k in range(0, whole, 8):
            for lane in range(8):  # independent sums, which the compiler can vectorise
                sums[lane] += <double>w[k + lane] * w[k + lane]
    for k in range(whole if origin is None else 0, w.shape[0]):
        offset = <double>w[k] - (0 if origin is None else origin[k])
        sums[0] += offset * offset
    return sum(sums)
