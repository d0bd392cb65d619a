"""The loops of dual coordinate descent: taking in a pass's outputs, and sweeping the cache."""

cimport cython
from libc.stdint cimport int32_t

from slpy._ext.base.system cimport Heartbeat, Shuffler, nap
from slpy._ext.learn.decode_queue cimport DecodeQueue
from slpy._ext.learn.rounds cimport Rounds
from slpy._ext.learn.step_log cimport StepLog
from slpy._ext.learn.working_sets cimport STAGES, WorkingSets

import numpy as np

cdef enum:
    # Between looks for workers' outputs.
    VISITS_AT_A_TIME = 8
    # Between publications of the learner's changes, of which one in so many is complete.
    VISITS_TO_PUBLISH = 32
    COMPLETE_EVERY = 8


@cython.final
cdef class DualLearner:
    """Chooses which working set to improve next, and keeps track of the duality gap."""

    # None unless other processes learn too.
    cdef public Rounds rounds
    cdef WorkingSets sets
    cdef Shuffler shuffler
    cdef Heartbeat heartbeat
    # [example], its share of the gap: when it was last decoded, and among its cached outputs.
    cdef double[::1] decoded_gaps
    cdef double[::1] cached_gaps
    # The sweep under way.
    cdef int32_t[::1] sweep_order
    cdef Py_ssize_t queued, position
    cdef readonly Py_ssize_t visits

    def __init__(self, WorkingSets sets, Shuffler shuffler, Heartbeat heartbeat):
        self.sets, self.shuffler, self.heartbeat = sets, shuffler, heartbeat
        self.decoded_gaps = np.zeros(sets.n_sets)
        self.cached_gaps = np.zeros(sets.n_sets)
        self.sweep_order = np.zeros(sets.n_sets, np.int32)

    @property
    def gap(self):
        """primal - dual: exact after `collect` of a whole pass, and else an estimate."""
        return float(np.sum(self.decoded_gaps))

    def collect(self, DecodeQueue queue):
        """Cache a pass's outputs under fixed weights. Who decodes which makes no difference."""
        cdef double gap
        with nogil:
            while queue.outstanding:
                self.heartbeat.beat()
                if queue.receive() or queue.decode_next(self.sets.w):
                    self._expect_after(queue)
                    gap = self.sets.offer(&queue.header, queue.record.payload, True)
                    self.decoded_gaps[queue.header.example] = gap
                    self.cached_gaps[queue.header.example] = gap
                else:
                    nap()

    def learn(self, DecodeQueue queue):
        """Decode each example in turn, and learn from it at once."""
        with nogil:
            if self.rounds is not None:
                self.rounds.begin(queue.size)
            while queue.decode_next(self.sets.w):
                self.heartbeat.beat()
                self._learn(queue, True)
                if self.rounds is not None:
                    self.rounds.count_visit()
            if self.rounds is not None:
                self.rounds.end()

    def learn_while_decoding(self, DecodeQueue queue, double floor, double sweeps):
        """Learn from workers' outputs, with `sweeps` visits to cached ones for each.

        When none is waiting, the learner helps to decode.
        """
        cdef Py_ssize_t total = queue.outstanding, visits_before = self.visits
        cdef Py_ssize_t learned, due = 0, turn = 0
        cdef bint is_ahead, may_sweep = True
        cdef StepLog log = self.sets.log
        with nogil:
            self.sets.note_copies()
            while queue.outstanding:
                self.heartbeat.beat()
                learned = total - queue.outstanding
                if self.visits + learned >= due or not may_sweep:
                    turn += 1
                    self.sets.log_changes(turn % COMPLETE_EVERY == 0)
                    # A worker that is behind with the log must not be given ever more to replay.
                    may_sweep, due = log.flush(), self.visits + learned + VISITS_TO_PUBLISH
                is_ahead = self.visits - visits_before >= sweeps * learned
                if may_sweep and not is_ahead and self._sweep_on(floor):
                    continue
                if queue.receive():
                    self._learn(queue, False)
                elif queue.decode_next(self.sets.w):
                    self._learn(queue, True)
                else:
                    nap()
            self.sets.log_changes(True)
            queue.announce_end(log)

    def visit(self, const int32_t[::1] examples):
        """Improve these examples, in this order."""
        self.sweep_order[:examples.shape[0]] = examples
        self.position, self.queued = 0, examples.shape[0]
        self._finish_sweep()

    def sweep(self, double floor):
        """Visit each example whose share of the gap is above `floor`; return the shares' sum."""
        self._queue_examples(floor)
        self._finish_sweep()
        return float(np.sum(self.cached_gaps))

    cdef int _finish_sweep(self) except -1:
        with nogil:
            if self.rounds is not None:
                self.rounds.begin(self.queued)
            while self.position < self.queued:
                self._visit_some()
                self.heartbeat.beat()
            if self.rounds is not None:
                self.rounds.end()
        return 0

    cdef int _learn(self, DecodeQueue queue, bint fresh) except -1 nogil:
        self._expect_after(queue)
        cdef double gap = self.sets.learn(&queue.header, queue.record.payload, fresh)
        self.decoded_gaps[queue.header.example] = self.cached_gaps[queue.header.example] = gap
        return 0

    cdef inline void _expect_after(self, DecodeQueue queue) noexcept nogil:
        # Outputs arrive in about the order of the pass, whoever decodes them.
        cdef Py_ssize_t left = queue.outstanding + 1
        self._expect(&queue.order[queue.size - left], left)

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
                self.sweep_order[self.queued] = example
                self.queued += 1
        self.shuffler.permute(&self.sweep_order[0], self.queued)

    cdef inline void _expect(self, const int32_t* examples, Py_ssize_t count) noexcept nogil:
        """While visiting the first of these examples, get ready for those that follow."""
        cdef int stage
        if count > STAGES:
            for stage in range(STAGES):
                self.sets.expect(examples[STAGES - stage], stage)

    cdef int _visit_some(self) except -1 nogil:
        cdef Py_ssize_t k, stop = min(self.position + VISITS_AT_A_TIME, self.queued)
        for k in range(self.position, stop):
            self._expect(&self.sweep_order[k], self.queued - k)
            self.cached_gaps[self.sweep_order[k]] = self.sets.improve(self.sweep_order[k])
            if self.rounds is not None:
                self.rounds.count_visit()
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
