/* Kernels over rows of floats, whose length is a multiple of LANES.
 *
 * Lanes never mix in a sum, so every CPU gets the same result.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif
#define KERNEL VECTORISED __attribute__((unused)) static
#define INLINED __attribute__((always_inline)) static inline

#define LANES 8
typedef float lanes_t __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINED float higher(float a, float b) { return a > b ? a : b; }

INLINED void keep_higher(lanes_t *kept, const lanes_t *other) {
#pragma GCC unroll 1 /* unrolled, it is left as scalar code */
    for (int lane = 0; lane < LANES; lane++)
        (*kept)[lane] = higher((*other)[lane], (*kept)[lane]);
}

/* Runs STRIP(at, n) over a row in strips of n vectors. With n constant, a strip's results stay in
 * registers while the rows go by. */
#define FOR_EACH_STRIP(width, STRIP)                    \
    for (size_t at = 0; at < (width); at += 8 * LANES) \
        switch (((width) - at) / LANES) {               \
        case 1: STRIP(at, 1); break;                    \
        case 2: STRIP(at, 2); break;                    \
        case 3: STRIP(at, 3); break;                    \
        case 4: STRIP(at, 4); break;                    \
        case 5: STRIP(at, 5); break;                    \
        case 6: STRIP(at, 6); break;                    \
        case 7: STRIP(at, 7); break;                    \
        default: STRIP(at, 8);                          \
        }

INLINED void sum_strip(float *out, const float *w, const int32_t *starts, const float *values,
                       size_t count, int keep, int n) {
    lanes_t sums[8] = {{0}};
    if (keep)
        for (int v = 0; v < n; v++) sums[v] = ((lanes_t *)out)[v];
    if (values)
        for (size_t k = 0; k < count; k++)
            for (int v = 0; v < n; v++) sums[v] += values[k] * ((const lanes_t *)(w + starts[k]))[v];
    else
        for (size_t k = 0; k < count; k++)
            for (int v = 0; v < n; v++) sums[v] += ((const lanes_t *)(w + starts[k]))[v];
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] = sums[v];
}

/* out = the sum over k of values[k] times the row at w + starts[k]. NULL values are all 1. */
KERNEL void sum_rows(float *out, size_t width, const float *w, const int32_t *starts,
                     const float *values, size_t count) {
#define SUM(at, n) sum_strip(out + at, w + at, starts, values, count, 0, n)
    FOR_EACH_STRIP(width, SUM)
#undef SUM
}

/* out += the rows at w + starts[k]. */
KERNEL void add_more_rows(float *out, size_t width, const float *w, const int32_t *starts,
                          size_t count) {
#define ADD(at, n) sum_strip(out + at, w + at, starts, NULL, count, 1, n)
    FOR_EACH_STRIP(width, ADD)
#undef ADD
}

INLINED void max_strip(float *out, const float *matrix, size_t width, const uint16_t *rows,
                       const float *shifts, size_t count, int n) {
    lanes_t highest[8];
    for (int v = 0; v < n; v++) highest[v] = ((lanes_t *)out)[v];
    for (size_t k = 0; k < count; k++)
        for (int v = 0; v < n; v++) {
            lanes_t shifted = shifts[rows[k]] + ((const lanes_t *)(matrix + rows[k] * width))[v];
            keep_higher(&highest[v], &shifted);
        }
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] = highest[v];
}

/* out = the maximum of itself and of shifts[r] + matrix[r], for each r in rows. */
KERNEL void max_rows(float *out, size_t width, const float *matrix, const uint16_t *rows,
                     const float *shifts, size_t count) {
#define MAX(at, n) max_strip(out + at, matrix + at, width, rows, shifts, count, n)
    FOR_EACH_STRIP(width, MAX)
#undef MAX
}

INLINED float highest_lane(const lanes_t *lanes) {
    float half[LANES / 2];
    for (int lane = 0; lane < LANES / 2; lane++)
        half[lane] = higher((*lanes)[lane], (*lanes)[lane + LANES / 2]);
    return higher(higher(half[0], half[2]), higher(half[1], half[3]));
}

/* out = row + other + shift. Returns the highest result. */
KERNEL float add_rows(float *out, size_t width, const float *row, const float *other, float shift) {
    lanes_t highest = (lanes_t){0} - __builtin_inff();
    for (size_t at = 0; at < width; at += LANES) {
        lanes_t sum = *(const lanes_t *)(row + at) + shift + *(const lanes_t *)(other + at);
        *(lanes_t *)(out + at) = sum;
        keep_higher(&highest, &sum);
    }
    return highest_lane(&highest);
}

KERNEL float row_max(const float *row, size_t width) {
    lanes_t highest = *(const lanes_t *)row;
    for (size_t at = LANES; at < width; at += LANES)
        keep_higher(&highest, (const lanes_t *)(row + at));
    return highest_lane(&highest);
}

/* The lowest of row + other. */
KERNEL float lowest_sum(size_t width, const float *row, const float *other) {
    lanes_t highest = (lanes_t){0} - __builtin_inff();
    for (size_t at = 0; at < width; at += LANES) {
        lanes_t negated = -(*(const lanes_t *)(row + at) + *(const lanes_t *)(other + at));
        keep_higher(&highest, &negated);
    }
    return -highest_lane(&highest);
}

/* Lists the places where row + other is at least `floor`, and returns how many there are. */
KERNEL size_t places_above(uint16_t *places, size_t width, const float *row, const float *other,
                           float floor) {
    typedef uint32_t bits_t __attribute__((vector_size(4 * LANES)));
    size_t count = 0;
    for (size_t start = 0; start < width; start += 64) {
        uint64_t found = 0;
        for (size_t half = 0; half < 64; half += 32) {
            bits_t bits = {0}, bit = {1, 2, 4, 8, 16, 32, 64, 128};
            for (size_t at = start + half; at < width && at < start + half + 32; at += LANES) {
                lanes_t sum = *(const lanes_t *)(row + at) + *(const lanes_t *)(other + at);
                bits |= bit & (bits_t)(sum >= floor);
                bit <<= LANES;
            }
            uint32_t merged = 0;
            for (int lane = 0; lane < LANES; lane++) merged |= bits[lane];
            found |= (uint64_t)merged << half;
        }
        for (; found; found &= found - 1) places[count++] = start + __builtin_ctzll(found);
    }
    return count;
}
