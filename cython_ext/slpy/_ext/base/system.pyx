"""What every long compiled loop needs: a way to be interrupted, and a repeatable order."""

cdef double BEAT_SECONDS = 0.05


cdef class Heartbeat:
    """Calls back into Python now and then, where signals are handled and workers checked."""

    def __init__(self, callback):
        self.callback = callback

    cdef int beat(self) except -1 nogil:
        cdef double now = seconds_now()
        if now >= self.due:
            self.due = now + BEAT_SECONDS
            with gil:
                self.callback()
        return 0


cdef class Shuffler:
    """Unlike NumPy's generators, it gives a seed the same order in every version."""

    def __init__(self, seed):
        self.state = seed % 2**64

    def shuffle(self, int32_t[::1] items):
        if items.shape[0]:
            self.permute(&items[0], items.shape[0])

    cdef void permute(self, int32_t* items, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t last, other
        for last in range(count - 1, 0, -1):
            other = ((next_random(&self.state) >> 32) * <uint64_t>(last + 1)) >> 32
            items[last], items[other] = items[other], items[last]
