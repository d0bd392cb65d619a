"""A pass's supply of decoded outputs, from the learner's own process and from workers.

All of them claim examples from one shared counter, so none waits while another has work.
"""

cimport cython
from libc.string cimport memcpy

from slpy._ext.base.system cimport fetch_and_increment, nap, seconds_now

cdef enum:
    HEADER_WORDS = 6  # the size of an Output
    # How many outputs a worker may be ahead of the learner while the weights are moving.
    LOOKAHEAD = 256

# Copying weights may take this share of a process's time.
cdef double COPYING_SHARE = 0.04


@cython.final
cdef class Snapshot:
    """Keeps a copy of changing weights as fresh as is cheap."""

    def __init__(self, source, copy):
        self.source, self.copy, self.next_forced = source, copy, 16

    cdef void refresh(self) noexcept nogil:
        cdef double started = seconds_now()
        memcpy(&self.copy[0], &self.source[0], self.copy.shape[0] * sizeof(float))
        self.due = started + (seconds_now() - started) / COPYING_SHARE

    cdef void refresh_if_due(self) noexcept nogil:
        # At first the weights change fast, and outputs decoded under old ones are useless.
        self.n_calls += 1
        if self.n_calls == self.next_forced:
            self.next_forced *= 2
            self.refresh()
        elif seconds_now() >= self.due:
            self.refresh()


@cython.final
cdef class Feed:
    def __init__(self, Problem problem, Mailboxes mailboxes, order, cursor, Heartbeat heartbeat):
        self.problem, self.mailboxes, self.heartbeat = problem, mailboxes, heartbeat
        self.order, self.cursor = order, cursor
        self.record = Record()

    def begin(self, const int32_t[::1] order):
        """In the learner, before the workers are told to serve."""
        self.order[:order.shape[0]] = order
        self.outstanding = self.size = self.cursor[1] = order.shape[0]
        self.cursor[0] = self.mailboxes.count  # worker k starts with position k

    def serve(self, Py_ssize_t k, const float[::1] w, Snapshot snapshot, bint moving):
        """In worker k: decode and post until no example is left. A snapshot keeps w fresh."""
        cdef Difference d = Difference()
        cdef Record record = self.record
        cdef int64_t ends[LOOKAHEAD]
        cdef Py_ssize_t position = k, posted = 0, size = self.cursor[1]
        with nogil:
            while position < size:
                self._decode(position, w)
                d.clear()
                self.problem.subtract(self.output.example, record.payload, record.size, d)
                self.output.squared_norm = d.squared_norm()
                if moving and posted >= LOOKAHEAD:
                    while self.mailboxes.read(k) < ends[posted % LOOKAHEAD]:
                        nap()
                self.mailboxes.put(k, &self.output, HEADER_WORDS)
                self.mailboxes.put(k, record.payload, record.size)
                ends[posted % LOOKAHEAD] = self.mailboxes.written(k)
                posted += 1
                if snapshot is not None:
                    snapshot.refresh_if_due()
                position = fetch_and_increment(&self.cursor[0])

    cdef int _decode(self, Py_ssize_t position, const float[::1] w) except -1 nogil:
        cdef int32_t example = self.order[position]
        self.record.size, self.record.loss = 0, 0
        self.problem.decode(example, w, 1, self.record)
        self.output.example, self.output.size = example, self.record.size
        self.output.loss, self.output.squared_norm = self.record.loss, -1
        return 0

    cdef int decode_next(self, const float[::1] w) except -1 nogil:
        """In the learner: decode an example that nobody has claimed, if there is one."""
        cdef int64_t position = fetch_and_increment(&self.cursor[0])
        if position >= self.size:
            return False
        self._decode(position, w)
        self.outstanding -= 1
        return True

    cdef int receive(self) except -1 nogil:
        """In the learner: take a worker's output, if one is waiting."""
        for _ in range(self.mailboxes.count):
            self.turn = (self.turn + 1) % self.mailboxes.count
            if self.mailboxes.written(self.turn) > self.mailboxes.read(self.turn):
                self.mailboxes.take(self.turn, &self.output, HEADER_WORDS)
                self.record.size = 0
                self.mailboxes.take(
                    self.turn, self.record.extend(self.output.size), self.output.size
                )
                self.outstanding -= 1
                return True
        return False
