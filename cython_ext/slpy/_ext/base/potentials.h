/* Kernels over rows of potentials: doubles that stand for exp(score).
 *
 * A row's length is a multiple of LANES. Sums go in a fixed order, so every CPU gets one result.
 */
#pragma once
#include "vector.h"

/* No potential is below exp(-DEEPEST), so that a product of three is still a normal double. */
#define DEEPEST 230.0
#define QUAD 4
typedef double doubles_t __attribute__((vector_size(8 * QUAD), aligned(8), may_alias));
typedef int64_t bits_t __attribute__((vector_size(8 * QUAD), aligned(8), may_alias));

INLINED double sum_of(const doubles_t *quad) {
    return ((*quad)[0] + (*quad)[2]) + ((*quad)[1] + (*quad)[3]);
}

/* out = exp(scale * (scores - top)), to nine digits, where no score is above `top`.
 * Minus infinity gives 0. */
KERNEL void exponentiate(double *out, size_t width, const float *scores, double top, double scale) {
    const double rounder = 0x1.8p52 + 1023; /* adding it leaves an exponent in the lowest bits */
    const doubles_t deepest = (doubles_t){0} - DEEPEST;
    for (size_t at = 0; at < width; at += QUAD) {
        doubles_t x = {scores[at], scores[at + 1], scores[at + 2], scores[at + 3]};
        bits_t is_possible = x != -__builtin_inf();
        x = (x - top) * scale;
        bits_t is_deep = x < deepest;
        x = (doubles_t)(((bits_t)x & ~is_deep) | ((bits_t)deepest & is_deep));
        doubles_t twos = x * 1.4426950408889634 + rounder;
        doubles_t r = x - (twos - rounder) * 0.6931471805599453, r2 = r * r, r4 = r2 * r2;
        doubles_t low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
        doubles_t high = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
        doubles_t series = low + r4 * (high + r4 * (1.0 / 40320));
        *(doubles_t *)(out + at) = series * (doubles_t)(((bits_t)twos << 52) & is_possible);
    }
}

INLINED void mix_strip(double *out, double base, const double *matrix, size_t width,
                       const uint16_t *rows, const double *shares, size_t count, int n) {
    doubles_t sums[8];
    for (int v = 0; v < n; v++) sums[v] = (doubles_t){0} + base;
    for (size_t k = 0; k < count; k++)
        for (int v = 0; v < n; v++)
            sums[v] += shares[rows[k]] * ((const doubles_t *)(matrix + k * width))[v];
    for (int v = 0; v < n; v++) ((doubles_t *)out)[v] = sums[v];
}

/* out = base + the sum over k of shares[rows[k]] times row k of the matrix. */
KERNEL void mix_rows(double *out, size_t width, double base, const double *matrix,
                     const uint16_t *rows, const double *shares, size_t count) {
#define MIX(n) mix_strip(out + at, base, matrix + at, width, rows, shares, count, n)
    for (size_t at = 0; at < width; at += 8 * QUAD)
        switch ((width - at) / QUAD) {
        case 2: MIX(2); break;
        case 4: MIX(4); break;
        case 6: MIX(6); break;
        default: MIX(8);
        }
#undef MIX
}

/* out[rows[k]] = the dot product of `row` and row k of the matrix. */
KERNEL void dot_rows(double *out, size_t width, const double *matrix, const uint16_t *rows,
                     const double *row, size_t count) {
    for (size_t k = 0; k < count; k++, matrix += width) {
        doubles_t even = {0}, odd = {0};
        for (size_t at = 0; at < width; at += 2 * QUAD) {
            even += *(const doubles_t *)(matrix + at) * *(const doubles_t *)(row + at);
            odd += *(const doubles_t *)(matrix + at + QUAD) * *(const doubles_t *)(row + at + QUAD);
        }
        even += odd;
        out[rows[k]] = sum_of(&even);
    }
}

/* out = factor * row * other. Returns the sum of out, which may be one of the two. */
KERNEL double multiply_rows(double *out, size_t width, const double *row, const double *other,
                            double factor) {
    doubles_t total = {0};
    for (size_t at = 0; at < width; at += QUAD) {
        doubles_t product = factor * *(const doubles_t *)(row + at);
        product *= *(const doubles_t *)(other + at);
        total += *(doubles_t *)(out + at) = product;
    }
    return sum_of(&total);
}
