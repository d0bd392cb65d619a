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
#define ROWS_AHEAD 32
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

INLINED void add_strips(lanes_t *sums, const float *w, const int32_t *starts, const float *values,
                        size_t count, int n) {
    if (values)
        for (size_t k = 0; k < count; k++)
            for (int v = 0; v < n; v++) sums[v] += values[k] * ((const lanes_t *)(w + starts[k]))[v];
    else
        for (size_t k = 0; k < count; k++)
            for (int v = 0; v < n; v++) sums[v] += ((const lanes_t *)(w + starts[k]))[v];
}

INLINED void sum_strip(float *out, const float *w, const int32_t *starts, size_t count, int n) {
    lanes_t sums[8] = {{0}};
    add_strips(sums, w, starts, NULL, count, n);
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] = sums[v];
}

/* out = the sum of the rows at w + starts[k]. */
KERNEL void sum_rows(float *out, size_t width, const float *w, const int32_t *starts,
                     size_t count) {
#define SUM(at, n) sum_strip(out + at, w + at, starts, count, n)
    FOR_EACH_STRIP(width, SUM)
#undef SUM
}

/* Each row fetches a later one, since a CPU drops prefetches that come in a long burst. */
INLINED void add_fetching(lanes_t *sums, const float *w, const int32_t *starts, const float *values,
                          size_t count, int n) {
    for (size_t k = 0; k < count; k++) {
        for (int v = 0; v < n; v += 2) __builtin_prefetch(w + starts[k + ROWS_AHEAD] + v * LANES);
        add_strips(sums, w, starts + k, values ? values + k : NULL, 1, n);
    }
}

INLINED void stream_strip(float *out, const float *w, const int32_t *starts, const float *values,
                          size_t count, const float *other, const int32_t *other_starts,
                          size_t other_count, int n) {
    lanes_t sums[8] = {{0}};
    if (values) add_fetching(sums, w, starts, values, count, n);
    else add_fetching(sums, w, starts, NULL, count, n);
    add_fetching(sums, other, other_starts, NULL, other_count, n);
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] = sums[v];
}

/* out = the sum of values[k] times the row at w + starts[k], and of the rows at other +
 * other_starts[k]. NULL values are all 1. Both lists must go on for ROWS_AHEAD more places. */
KERNEL void stream_rows(float *out, size_t width, const float *w, const int32_t *starts,
                        const float *values, size_t count, const float *other,
                        const int32_t *other_starts, size_t other_count) {
#define SUM(at, n) \
    stream_strip(out + at, w + at, starts, values, count, other + at, other_starts, other_count, n)
    FOR_EACH_STRIP(width, SUM)
#undef SUM
}

INLINED void max_strip(float *out, const float *matrix, size_t width, const uint16_t *rows,
                       const float *shifts, size_t count, int keep, int n) {
    lanes_t highest[8];
    for (int v = 0; v < n; v++) highest[v] = (lanes_t){0} - __builtin_inff();
    if (keep)
        for (int v = 0; v < n; v++) highest[v] = ((lanes_t *)out)[v];
    for (size_t k = 0; k < count; k++)
        for (int v = 0; v < n; v++) {
            lanes_t shifted = shifts[rows[k]] + ((const lanes_t *)(matrix + rows[k] * width))[v];
            keep_higher(&highest[v], &shifted);
        }
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] = highest[v];
}

/* out = the maximum of shifts[r] + matrix[r] for each r in rows, and with `keep` of itself. */
KERNEL void max_rows(float *out, size_t width, const float *matrix, const uint16_t *rows,
                     const float *shifts, size_t count, int keep) {
#define MAX(at, n) max_strip(out + at, matrix + at, width, rows, shifts, count, keep, n)
    FOR_EACH_STRIP(width, MAX)
#undef MAX
}

INLINED float highest_lane(const lanes_t *lanes) {
    float half[LANES / 2];
    for (int lane = 0; lane < LANES / 2; lane++)
        half[lane] = higher((*lanes)[lane], (*lanes)[lane + LANES / 2]);
    return higher(higher(half[0], half[2]), higher(half[1], half[3]));
}

typedef struct {
    float low, high;
} range_t;

/* out += row + shift. Returns the highest of out + margins, and the highest of out. */
KERNEL range_t add_row(float *out, size_t width, const float *row, float shift,
                       const float *margins) {
    lanes_t high = (lanes_t){0} - __builtin_inff(), low = high;
    for (size_t at = 0; at < width; at += LANES) {
        lanes_t sum = *(const lanes_t *)(row + at) + shift + *(lanes_t *)(out + at);
        lanes_t lowered = sum + *(const lanes_t *)(margins + at);
        *(lanes_t *)(out + at) = sum;
        keep_higher(&high, &sum);
        keep_higher(&low, &lowered);
    }
    return (range_t){highest_lane(&low), highest_lane(&high)};
}

/* out = row + other, for any count. Returns the lowest and the highest result. */
KERNEL range_t store_sum(float *out, size_t count, const float *row, const float *other) {
    lanes_t high = (lanes_t){0} - __builtin_inff(), negated_low = high;
    if (count < LANES) {
        range_t range = {__builtin_inff(), -__builtin_inff()};
        for (size_t at = 0; at < count; at++) {
            out[at] = row[at] + other[at];
            range = (range_t){-higher(-range.low, -out[at]), higher(range.high, out[at])};
        }
        return range;
    }
    for (size_t start = 0; start < count; start += LANES) {
        size_t at = start + LANES > count ? count - LANES : start; /* the last vector overlaps */
        lanes_t sum = *(const lanes_t *)(row + at) + *(const lanes_t *)(other + at), negated = -sum;
        *(lanes_t *)(out + at) = sum;
        keep_higher(&high, &sum);
        keep_higher(&negated_low, &negated);
    }
    return (range_t){-highest_lane(&negated_low), highest_lane(&high)};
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

/* Bit k says whether lane k is at least `floor`. */
INLINED uint64_t lanes_above(const lanes_t *lanes, float floor) {
    uint64_t bits = 0;
#ifdef __SSE__
    typedef float half_t __attribute__((vector_size(16), aligned(4), may_alias));
    for (int half = 0; half < LANES / 4; half++)
        bits |= __builtin_ia32_movmskps((half_t)(((const half_t *)lanes)[half] >= floor)) << 4 * half;
#else
    for (int lane = 0; lane < LANES; lane++) bits |= (uint64_t)((*lanes)[lane] >= floor) << lane;
#endif
    return bits;
}

/* Lists the places where row + other is at least `floor`, and returns how many there are. */
KERNEL size_t places_above(uint16_t *places, size_t width, const float *row, const float *other,
                           float floor) {
    size_t count = 0;
    for (size_t start = 0; start < width; start += 64) {
        uint64_t found = 0;
        for (size_t at = start; at < width && at < start + 64; at += LANES) {
            lanes_t sum = *(const lanes_t *)(row + at) + *(const lanes_t *)(other + at);
            found |= lanes_above(&sum, floor) << (at - start);
        }
        for (; found; found &= found - 1) places[count++] = start + __builtin_ctzll(found);
    }
    return count;
}

/* Lists the places where two rows of any length differ, and returns how many there are. */
KERNEL size_t places_changed(uint16_t *places, size_t length, const float *row, const float *other) {
    size_t count = 0, start = 0;
    for (; start + 64 <= length; start += 64) {
        uint64_t found = 0;
        for (size_t at = 0; at < 64; at += LANES) {
            const lanes_t *ours = (const lanes_t *)(row + start + at);
            const lanes_t *theirs = (const lanes_t *)(other + start + at);
            lanes_t minus_if_equal = __builtin_convertvector(*ours == *theirs, lanes_t);
            found |= lanes_above(&minus_if_equal, 0) << at;
        }
        for (; found; found &= found - 1) places[count++] = start + __builtin_ctzll(found);
    }
    for (; start < length; start++)
        if (row[start] != other[start]) places[count++] = start;
    return count;
}
