/* The kernel for dense features, under the rules of vector.h. */
#pragma once
#include "vector.h"

INLINED void add_strip(float *out, const float *w, const int32_t *starts, const float *values,
                       size_t count, int n) {
    /* With few vectors in a strip, a sum would wait for the one before: so keep two. */
    lanes_t even[8] = {{0}}, odd[8] = {{0}};
    size_t k = 0;
    if (n <= 4)
        for (; k + 1 < count; k += 2) {
            add_strips(even, w, starts + k, values + k, 1, n);
            add_strips(odd, w, starts + k + 1, values + k + 1, 1, n);
        }
    add_strips(even, w, starts + k, values + k, count - k, n);
    for (int v = 0; v < n; v++) ((lanes_t *)out)[v] += even[v] + odd[v];
}

/* out += the sum over k of values[k] times the row at w + starts[k]. */
KERNEL __attribute__((nonnull)) void add_rows(float *out, size_t width, const float *w,
                                              const int32_t *starts, const float *values,
                                              size_t count) {
#define ADD(at, n) add_strip(out + at, w + at, starts, values, count, n)
    FOR_EACH_STRIP(width, ADD)
#undef ADD
}
