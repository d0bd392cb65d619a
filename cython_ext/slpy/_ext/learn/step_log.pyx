"""Changes to the weights, as a stream that other processes replay on their own copies.

A log is written and read in order, so the CPU fetches it ahead, even from a core with which it
shares no cache. It holds weights' indices, so replaying needs no features and knows no task.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memmove

from slpy._ext.base.difference cimport Term, add_swap_to
from slpy._ext.base.system cimport load_acquire, prefetch, store_release
from slpy._ext.base.vector cimport places_changed


# A log is a series of these. After a list come its Terms, and after a swap its rows and any values.
cdef struct Change:
    int32_t size  # in int32s, this header included
    int32_t count
    int32_t gained  # LIST for a list of terms
    int32_t lost
    float step


cdef enum:
    LIST = -1
    HEADER_SIZE = 5
    MOST_COUNT = 512
    # A ring's start is repeated after its end, so that a change can always be read in one piece.
    OVERLAP = 2048
    RING_SIZE = 262144
    # How far ahead of the replay the log itself is fetched, and the weights that it changes.
    FETCH_LOG = 512
    FETCH_WEIGHTS = 64
    # In a process's row of counters: how much it has published, and then, from another cache line
    # on, how much it has read of each writer.
    WRITTEN = 0
    READ = 16

RING_LENGTH = RING_SIZE + OVERLAP


def counters_per_process(Py_ssize_t n_writers):
    return READ + (n_writers + READ - 1) // READ * READ


cdef inline bint are_same(const Swap* a, const Swap* b) noexcept nogil:
    return (
        a.rows == b.rows and a.lost == b.lost and a.gained == b.gained
        and a.count == b.count and a.values == b.values
    )


cdef inline Swap swap_of(const Change* change) noexcept nogil:
    cdef const int32_t* rows = <const int32_t*>(change + 1)
    cdef const float* values = NULL
    if change.size > HEADER_SIZE + change.count:
        values = <const float*>(rows + change.count)
    return Swap(rows, values, change.count, change.gained, change.lost)


cdef inline void fetch_weights(const Change* change, const float* w) noexcept nogil:
    cdef const int32_t* body = <const int32_t*>(change + 1)
    cdef Py_ssize_t k
    for k in range(0, change.size, 16):
        prefetch(body + FETCH_LOG + k)
    if change.gained == LIST:
        for k in range(change.count):
            prefetch(w + body[2 * k])
    else:
        for k in range(change.count):
            prefetch(w + change.gained + body[k])
            prefetch(w + change.lost + body[k])


cdef inline void apply(const Change* change, float* w, float factor) noexcept nogil:
    cdef const Term* terms = <const Term*>(change + 1)
    cdef float scale = factor * change.step
    cdef Py_ssize_t k
    if change.gained == LIST:
        for k in range(change.count):
            w[terms[k].index] += scale * terms[k].value
    else:
        add_swap_to(swap_of(change), w, scale)


cdef inline uint32_t signed_bucket(uint32_t index) noexcept nogil:
    index *= 0x9E3779B1U
    return ((index ^ (index >> 15)) * 0x85EBCA6BU) >> (31 - SKETCH_BITS)


cdef void add_to_sketch(const Change* change, float* sketch) noexcept nogil:
    cdef const Term* terms = <const Term*>(change + 1)
    cdef Swap swap = swap_of(change)
    cdef float value
    cdef Py_ssize_t k
    for k in range(change.count):
        if change.gained == LIST:
            sketch[signed_bucket(terms[k].index)] += change.step * terms[k].value
        else:
            value = change.step * swap.values[k] if swap.values else change.step
            sketch[signed_bucket(swap.rows[k] + swap.gained)] += value
            sketch[signed_bucket(swap.rows[k] + swap.lost)] -= value


@cython.final
cdef class StepLog:
    """One process's end of the logs. Appending never waits: what does not fit is kept for later.

    rings: shared int32 [writer, RING_LENGTH]. The writers are the first processes.
    counters: shared int64 [process, counters_per_process(writers)].
    Each process from `first_reader` on must replay every log, or that log's ring stays full.
    """

    def __init__(self, rings, counters, Py_ssize_t process, Py_ssize_t first_reader):
        self.rings, self.counters = rings, counters
        self.process, self.first_reader = process, first_reader
        self.backlog_memory = Buffer()

    cdef int append(self, Difference d, double step) except -1 nogil:
        cdef Py_ssize_t s, k = 0, count
        while k < d.size:
            if self.n_terms == HELD_TERMS:
                self._write_terms()
            count = min(d.size - k, HELD_TERMS - self.n_terms)
            self._merge(d.terms + k, count, step)
            k += count
        for s in range(d.n_swaps):
            if self.n_swaps == HELD_SWAPS:
                self.end_visit()
            self.swaps[self.n_swaps] = ScaledSwap(d.swaps[s], 0)
            k = 0
            while not are_same(&self.swaps[k].swap, &d.swaps[s]):
                k += 1
            self.swaps[k].step += step
            self.n_swaps += k == self.n_swaps
        return 0

    cdef int end_visit(self) except -1 nogil:
        cdef Py_ssize_t k
        for k in range(self.n_swaps):
            self._write_swap(self.swaps[k].swap, self.swaps[k].step)
        self.n_swaps = 0
        return self._write_terms()

    cdef int append_changes(
        self, const float* w, Py_ssize_t start, Py_ssize_t stop, float factor
    ) except -1 nogil:
        cdef uint16_t places[HELD_TERMS]
        cdef float* old = self.logged
        cdef Py_ssize_t k, index, size
        while start < stop:
            size = min(stop - start, <Py_ssize_t>HELD_TERMS)
            self.n_terms = places_changed(places, size, w + start, old + start)
            for k in range(self.n_terms):
                index = start + places[k]
                self.terms[k] = Term(index, factor * (w[index] - old[index]))
                old[index] = w[index]
            self._write_terms()
            start += size
        return 0

    cdef void _merge(self, const Term* terms, Py_ssize_t count, float step) noexcept nogil:
        cdef Py_ssize_t k, place, n_terms = self.n_terms
        cdef int32_t index
        cdef uint32_t slot
        cdef bint is_known
        for k in range(count):  # with no branch to mispredict
            index = terms[k].index
            slot = (<uint32_t>index * 0x9E3779B1U) >> (32 - PLACE_BITS)
            place = self.places[slot]
            is_known = (place < n_terms) & (self.terms[place].index == index)
            self.terms[n_terms] = Term(index, 0)
            place = n_terms + is_known * (place - n_terms)
            self.places[slot] = place
            self.terms[place].value += step * terms[k].value
            n_terms += 1 - is_known
        self.n_terms = n_terms

    cdef int _write_terms(self) except -1 nogil:
        cdef Py_ssize_t k = 0, count
        cdef Change* change
        while k < self.n_terms:
            count = min(self.n_terms - k, <Py_ssize_t>MOST_COUNT)
            change = <Change*>self._extend(HEADER_SIZE + 2 * count)
            change[0] = Change(HEADER_SIZE + 2 * count, count, LIST, 0, 1)
            memcpy(change + 1, &self.terms[k], count * sizeof(Term))
            k += count
        self.n_terms = 0
        return 0

    cdef int _write_swap(self, Swap swap, float step) except -1 nogil:
        cdef Py_ssize_t k = 0, count, size
        cdef int32_t* cells
        while k < swap.count:
            count = min(swap.count - k, <Py_ssize_t>MOST_COUNT)
            size = HEADER_SIZE + (2 * count if swap.values else count)
            cells = self._extend(size)
            (<Change*>cells)[0] = Change(size, count, swap.gained, swap.lost, step)
            memcpy(cells + HEADER_SIZE, swap.rows + k, count * sizeof(int32_t))
            if swap.values:
                memcpy(cells + HEADER_SIZE + count, swap.values + k, count * sizeof(float))
            k += count
        return 0

    cdef int32_t* _extend(self, Py_ssize_t count) except NULL nogil:
        self.stop += count
        self.appended += count
        if self.stop * sizeof(int32_t) > self.backlog_memory.capacity:
            self.backlog = <int32_t*>self.backlog_memory.reserve(self.stop * sizeof(int32_t))
        return self.backlog + self.stop - count

    cdef bint flush(self) noexcept nogil:
        cdef int64_t at = self.appended - (self.stop - self.start), place, piece, slowest
        cdef int32_t* ring = &self.rings[self.process, 0]
        cdef Py_ssize_t reader
        if self.appended > self.room_until:  # the readers' counters are costly to look at
            slowest = at
            for reader in range(self.first_reader, self.counters.shape[0]):
                slowest = min(slowest, load_acquire(&self.counters[reader, READ + self.process]))
            self.room_until = slowest + RING_SIZE
        while at < min(self.appended, self.room_until):
            place = at % RING_SIZE
            piece = min(self.appended - at, self.room_until - at, RING_SIZE - place)
            memcpy(ring + place, self.backlog + self.start, piece * sizeof(int32_t))
            if place < OVERLAP:
                memcpy(
                    ring + RING_SIZE + place,
                    ring + place,
                    min(piece, OVERLAP - place) * sizeof(int32_t),
                )
            self.start += piece
            at += piece
            store_release(&self.counters[self.process, WRITTEN], at)
        if 2 * self.start > self.stop:
            self.stop -= self.start
            memmove(self.backlog, self.backlog + self.start, self.stop * sizeof(int32_t))
            self.start = 0
        return at == self.appended

    cdef bint has_news(self, Py_ssize_t writer) noexcept nogil:
        cdef int64_t read = self.counters[self.process, READ + writer]
        return load_acquire(&self.counters[writer, WRITTEN]) > read

    cdef bint replay(
        self, Py_ssize_t writer, int64_t until, float* w, float factor, float* sketch
    ) noexcept nogil:
        cdef int64_t* read = &self.counters[self.process, READ + writer]
        cdef int64_t at = read[0], fetched = at
        cdef int64_t stop = min(until, load_acquire(&self.counters[writer, WRITTEN]))
        cdef const int32_t* ring = &self.rings[writer, 0]
        cdef const Change* change
        while True:
            while fetched < min(stop, at + FETCH_WEIGHTS):
                change = <const Change*>(ring + fetched % RING_SIZE)
                if fetched + change.size > stop:  # the rest of it is not published yet
                    stop = fetched
                    break
                if factor:
                    fetch_weights(change, w)
                fetched += change.size
            if at >= stop:
                break
            change = <const Change*>(ring + at % RING_SIZE)
            if factor:
                apply(change, w, factor)
                if self.logged:
                    apply(change, self.logged, factor)
            if sketch:
                add_to_sketch(change, sketch)
            at += change.size
        if at != read[0]:
            store_release(read, at)
        return at >= until
