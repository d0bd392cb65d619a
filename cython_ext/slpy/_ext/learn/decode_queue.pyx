"""A pass's supply of decoded outputs, from the learner's own process and from workers.

All of them claim examples from one shared counter, so none waits while another has work.
"""

cimport cython
from libc.stdint cimport INT64_MAX

from slpy._ext.base.system cimport fetch_and_increment, load_acquire, nap, store_release

cdef enum:
    HEADER_WORDS = 6  # the size of a RecordHeader
    # How many outputs a worker may be ahead of the learner while the weights are moving.
    LOOKAHEAD = 256

# The cursor holds the next unclaimed position, the number of examples, and where the learner's
# log ends once the pass is over.
cdef enum:
    NEXT, SIZE, LOG_END
CURSOR_SIZE = 3


@cython.final
cdef class DecodeQueue:
    """Hands out a pass's examples to decode, and brings their outputs to the learner.

    order: int32 [position], the examples. cursor: int64 [CURSOR_SIZE]. Workers share both.
    """

    def __init__(self, Problem problem, OutputRings rings, order, cursor, Heartbeat heartbeat):
        self.problem, self.rings, self.heartbeat = problem, rings, heartbeat
        self.order, self.cursor = order, cursor
        self.record = Record()

    def begin(self, const int32_t[::1] order):
        """In the learner, before the workers are told to serve."""
        self.order[:order.shape[0]] = order
        self.outstanding = self.size = self.cursor[<int>SIZE] = order.shape[0]
        self.cursor[<int>NEXT] = self.rings.count  # worker k starts with position k
        self.cursor[<int>LOG_END] = INT64_MAX

    def serve(self, Py_ssize_t k, float[::1] w, StepLog log):
        """In worker k: decode and post until no example is left.

        A log means that the learner is changing its weights, and w is this worker's copy of them.
        """
        cdef bint moving = log is not None
        cdef const int64_t* log_end = &self.cursor[<int>LOG_END]
        cdef Difference d = Difference()
        cdef Record record = self.record
        cdef int64_t ends[LOOKAHEAD]
        cdef Py_ssize_t position = k, posted = 0, size = self.cursor[<int>SIZE]
        with nogil:
            while position < size:
                if moving:
                    while posted >= LOOKAHEAD and self.rings.read(k) < ends[posted % LOOKAHEAD]:
                        log.replay(0, INT64_MAX, &w[0], 1, NULL)
                        nap()
                    log.replay(0, INT64_MAX, &w[0], 1, NULL)
                self._decode(position, w)
                d.clear()
                self.problem.subtract(self.header.example, record.payload, record.size, d)
                self.header.squared_norm = d.squared_norm()
                self.rings.put(k, &self.header, HEADER_WORDS)
                self.rings.put(k, record.payload, record.size)
                ends[posted % LOOKAHEAD] = self.rings.written(k)
                posted += 1
                position = fetch_and_increment(&self.cursor[<int>NEXT])
            while moving and not log.replay(0, load_acquire(log_end), &w[0], 1, NULL):
                nap()

    cdef int announce_end(self, StepLog log) except -1 nogil:
        """In the learner: let the workers' copies catch up with its last step of the pass."""
        store_release(&self.cursor[<int>LOG_END], log.appended)
        while not log.flush():
            self.heartbeat.beat()
            nap()
        return 0

    cdef int _decode(self, Py_ssize_t position, const float[::1] w) except -1 nogil:
        cdef int32_t example = self.order[position]
        self.record.size, self.record.loss = 0, 0
        self.problem.decode(example, w, 1, self.record)
        self.header.example, self.header.size = example, self.record.size
        self.header.loss, self.header.squared_norm = self.record.loss, -1
        return 0

    cdef int decode_next(self, const float[::1] w) except -1 nogil:
        """In the learner: decode an example that nobody has claimed, if there is one."""
        cdef int64_t position = fetch_and_increment(&self.cursor[<int>NEXT])
        if position >= self.size:
            return False
        self._decode(position, w)
        self.outstanding -= 1
        return True

    cdef int receive(self) except -1 nogil:
        """In the learner: take a worker's output, if one is waiting."""
        for _ in range(self.rings.count):
            self.turn = (self.turn + 1) % self.rings.count
            if self.rings.written(self.turn) > self.rings.read(self.turn):
                self.rings.take(self.turn, &self.header, HEADER_WORDS)
                self.record.size = 0
                self.rings.take(
                    self.turn, self.record.extend(self.header.size), self.header.size
                )
                self.outstanding -= 1
                return True
        return False
