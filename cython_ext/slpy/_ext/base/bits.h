/* Single instructions for the parser's inner loops, which Cython has no words for. */
#pragma once
#include <stdint.h>

static inline int lowest_bit(uint32_t bits) { return __builtin_ctz(bits); }

/* Keeps a loop over indices from being vectorised. Its loads are scattered, and moving each index
 * out of a vector again costs more than the vector saves. */
static inline uint32_t scalar(uint32_t index) {
    __asm__("" : "+r"(index));
    return index;
}
