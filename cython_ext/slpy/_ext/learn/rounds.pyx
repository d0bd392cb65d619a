"""Keeps the copies of processes that all learn alike, through their logs.

A process cuts each phase (a pass or a sweep) into short rounds. After a round it publishes its
steps and replays whatever the others have published. It waits for them only at the phase's end, or
when its log is full.

Processes that correct the same error at once overshoot. The remedy is CoCoA+'s (Ma and others
2015): with a damping of s, a process steps as if its change were made s times over, and takes the
surplus back after the round. For its change u and the others' v, the right s is 1 + u.v / u.u,
which is 1 for unrelated changes and the number of processes for equal ones. Count sketches of u
and v estimate it.
"""

cimport cython
from libc.stdint cimport INT64_MAX
from libc.string cimport memset
from posix.time cimport CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from slpy._ext.base.system cimport load_acquire, nap, store_release

cdef enum:
    SKETCH_EVERY = 8  # rounds
    # In a process's row of `progress`: the last round that it has published, and replayed.
    PUBLISHED = 0
    REPLAYED = 1

# A row to a pair of cache lines.
PROGRESS_COUNTERS = 16
# How much of the running sums is kept at each new sketch.
cdef double MEMORY = 0.8
# Less is within the sketches' noise, and not worth replaying one's own steps for.
cdef double LEAST_DAMPING = 1.25


cdef double cpu_seconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec


@cython.final
cdef class Rounds:
    """One process's part in the rounds. progress: shared int64 [process, PROGRESS_COUNTERS].

    `in_lockstep` makes all wait for each other at every round. That is slow, but their steps are
    then as blind to each other as if each had a core, however few cores there are.
    """

    def __init__(self, WeightCopy sets, progress, Heartbeat heartbeat, bint in_lockstep):
        self.sets, self.log, self.heartbeat = sets, sets.log, heartbeat
        self.progress, self.in_lockstep, self.n_rounds = progress, in_lockstep, 1
        has_copies = sets.shared_stop - sets.shared_start < sets.w.shape[0]
        sets.damping = len(progress) if has_copies else 1

    cdef void begin(self, Py_ssize_t n_visits) noexcept nogil:
        self.n_visits, self.visited, self.first = n_visits, 0, self.finished
        self.sets.note_copies()

    cdef int count_visit(self) except -1 nogil:
        self.visited += 1
        while (self.finished - self.first + 1) * self.n_visits <= self.visited * self.n_rounds:
            self._finish_round()
        return 0

    cdef int end(self) except -1 nogil:
        """Afterwards every copy of the weights has had every step."""
        while self.finished < self.first + self.n_rounds:
            self._finish_round()
        while not self._have_all(PUBLISHED):
            self._replay_others(NULL)
            self._pause()
        self._replay_others(NULL)
        return 0

    cdef int _finish_round(self) except -1 nogil:
        cdef Py_ssize_t me = self.log.process
        cdef float own[2 * SKETCH_SIZE]
        cdef float others[2 * SKETCH_SIZE]
        cdef bint sketches = self.finished % SKETCH_EVERY == 0
        cdef float* own_sketch = &own[0] if sketches else NULL
        cdef float* others_sketch = &others[0] if sketches else NULL
        cdef bint is_published = False
        if sketches:
            memset(own, 0, sizeof(own))
            memset(others, 0, sizeof(others))
        self.sets.log_changes(sketches or self.finished + 1 == self.first + self.n_rounds)
        while not is_published:
            is_published = self.log.flush()
            self.log.replay(me, INT64_MAX, &self.sets.w[0], 1 - self.sets.damping, own_sketch)
            if not is_published:  # a reader may itself be waiting for room
                self._replay_others(others_sketch)
                self._pause()
        self.finished += 1
        store_release(&self.progress[me, PUBLISHED], self.finished)
        while self.in_lockstep and not self._have_all(PUBLISHED):
            self._replay_others(others_sketch)
            self._pause()
        self._replay_others(others_sketch)
        store_release(&self.progress[me, REPLAYED], self.finished)
        while self.in_lockstep and not self._have_all(REPLAYED):
            self._pause()
        if sketches:
            self._adapt_damping(own, others)
        return 0

    cdef void _replay_others(self, float* sketch) noexcept nogil:
        cdef double started = 0
        cdef Py_ssize_t writer
        for writer in range(self.progress.shape[0]):
            if writer != self.log.process and self.log.has_news(writer):
                started = started or cpu_seconds()
                self.log.replay(writer, INT64_MAX, &self.sets.w[0], 1, sketch)
        if started:
            self.replay_seconds += cpu_seconds() - started

    cdef bint _have_all(self, int stage) noexcept nogil:
        cdef Py_ssize_t process
        for process in range(self.progress.shape[0]):
            if load_acquire(&self.progress[process, stage]) < self.finished:
                return False
        return True

    cdef int _pause(self) except -1 nogil:
        self.heartbeat.beat()  # the other process may have died
        nap()
        return 0

    cdef void _adapt_damping(self, const float* own, const float* others) noexcept nogil:
        cdef double overlap = 0, squares = 0, u, damping
        cdef Py_ssize_t k
        for k in range(SKETCH_SIZE):
            u = own[k] - own[SKETCH_SIZE + k]
            overlap += u * (others[k] - others[SKETCH_SIZE + k])
            squares += u * u
        if squares > 0:
            self.overlap = MEMORY * self.overlap + overlap
            self.squares = MEMORY * self.squares + squares
            damping = min(1 + self.overlap / self.squares, <double>self.progress.shape[0])
            self.sets.damping = damping if damping >= LEAST_DAMPING else 1
