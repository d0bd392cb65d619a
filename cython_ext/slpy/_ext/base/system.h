/* The clock, atomics and prefetching, which Cython has no words for. */
#pragma once
#include <stdint.h>
#include <time.h>

/* Acquire and release make data written before a counter visible after it, on ARM too. */
static inline int64_t load_acquire(const int64_t *counter) {
    return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
}

static inline void store_release(int64_t *counter, int64_t value) {
    __atomic_store_n(counter, value, __ATOMIC_RELEASE);
}

static inline int64_t fetch_and_increment(int64_t *counter) {
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

static inline void add_atomically(float *sum, float term) {
    float old, new;
    __atomic_load(sum, &old, __ATOMIC_RELAXED);
    do new = old + term;
    while (!__atomic_compare_exchange(sum, &old, &new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void nap(void) {
    const struct timespec length = {0, 20000};
    nanosleep(&length, NULL);
}

static inline void prefetch(const void *address) { __builtin_prefetch(address); }
