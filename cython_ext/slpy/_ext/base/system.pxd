from libc.stdint cimport int32_t, int64_t, uint64_t


cdef extern from "system.h" nogil:
    int64_t load_acquire(const int64_t* counter)
    void store_release(int64_t* counter, int64_t value)
    int64_t fetch_and_increment(int64_t* counter)
    void add_atomically(float* sum, float term)
    double seconds_now()
    void nap()
    void prefetch(const void* address)


cdef inline uint64_t mix(uint64_t x) noexcept nogil:
    """SplitMix64's scrambler. Model files depend on it, so it must never change."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return mix(state[0])


cdef class Heartbeat:
    cdef object callback
    cdef double due
    cdef int beat(self) except -1 nogil


cdef class Shuffler:
    cdef uint64_t state
    cdef void permute(self, int32_t* items, Py_ssize_t count) noexcept nogil
