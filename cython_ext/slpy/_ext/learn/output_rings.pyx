"""Ring buffers in shared memory, each with one writer and one reader, and no locks."""

cimport cython
from libc.string cimport memcpy

from slpy._ext.base.system cimport load_acquire, nap, store_release

# A ring's two counters lie on different cache lines, since different cores write them.
cdef enum:
    WRITTEN = 0
    READ = 16
COUNTERS = 32


@cython.final
cdef class OutputRings:
    """Carries decoded outputs from each worker to the learner.

    rings: shared int32 [worker, position]. counters: shared int64 [worker, COUNTERS].
    An output of any length streams through its ring, so either side may have to wait.
    """

    def __init__(self, rings, counters, heartbeat):
        self.rings, self.counters, self.heartbeat = rings, counters, heartbeat
        self.count = len(rings)

    cdef int64_t written(self, Py_ssize_t k) noexcept nogil:
        return load_acquire(&self.counters[k, WRITTEN])

    cdef int64_t read(self, Py_ssize_t k) noexcept nogil:
        return load_acquire(&self.counters[k, READ])

    cdef int put(self, Py_ssize_t k, const void* payload, Py_ssize_t size) except -1 nogil:
        cdef int64_t length = self.rings.shape[1], at = self.written(k), piece
        cdef const int32_t* source = <const int32_t*>payload
        while size:
            piece = min(size, length - (at - self.read(k)), length - at % length)
            if piece == 0:
                nap()
                continue
            memcpy(&self.rings[k, at % length], source, piece * sizeof(int32_t))
            source, size, at = source + piece, size - piece, at + piece
            store_release(&self.counters[k, WRITTEN], at)
        return 0

    cdef int take(self, Py_ssize_t k, void* payload, Py_ssize_t size) except -1 nogil:
        cdef int64_t length = self.rings.shape[1], at = self.read(k), piece
        cdef int32_t* target = <int32_t*>payload
        while size:
            piece = min(size, self.written(k) - at, length - at % length)
            if piece == 0:
                self.heartbeat.beat()  # the writer may have died
                nap()
                continue
            memcpy(target, &self.rings[k, at % length], piece * sizeof(int32_t))
            target, size, at = target + piece, size - piece, at + piece
            store_release(&self.counters[k, READ], at)
        return 0
