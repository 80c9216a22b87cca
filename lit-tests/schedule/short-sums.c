// Unrolled sums of narrow products, within a product whose terms are blocks.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

#define TERM(k) left[(i * blocks + b) * 7 + k] * right[(j * blocks + b) * 7 + k]

// An odd number of products, and a term that is none.
#define PRODUCT_OF_BLOCKS(LEFT, RIGHT, name)                                                       \
  KERNEL void name(long n, long blocks, const LEFT *left, const RIGHT *right, const float *scales, \
                   float *out) {                                                                   \
    for (long i = 0; i < n; i++)                                                                   \
      for (long j = 0; j < n; j++) {                                                               \
        float total = 0;                                                                           \
        for (long b = 0; b < blocks; b++) {                                                        \
          unsigned sum = right[(j * blocks + b) * 7];                                              \
          sum = sum + TERM(0) + TERM(1) + TERM(2) + TERM(3) + TERM(4) + TERM(5) + TERM(6);         \
          total += (int)sum * scales[j * blocks + b];                                              \
        }                                                                                          \
        out[i * n + j] = total;                                                                    \
      }                                                                                            \
  }

// CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands for register tiles (4 x
PRODUCT_OF_BLOCKS(signed char, unsigned char, bytes)
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands for register tiles (4 x
PRODUCT_OF_BLOCKS(short, short, shorts)
// These do not fit a signed half of a word.
PRODUCT_OF_BLOCKS(unsigned short, signed char, too_wide)

// All bit patterns, the extremes among them.
HELPER void *noise(int count) {
  unsigned char *cells = guarded(count);
  for (int index = 0; index < count; index++)
    cells[index] = index % 5 ? index * index * 37 + index / 3 : index % 2 * 128;
  return cells;
}

PLAIN int main(void) {
  // CHECK: blocks: new code
  CASE("blocks") EACH(n, 1, 5, 37) EACH(blocks, 1, 3, 400) {
    int cells = 7 * n * blocks;
    float *out = floats(n * n), *scales = floats(n * blocks);
    bytes(n, blocks, noise(cells), noise(cells), scales, out), SHOW(out, n * n);
    shorts(n, blocks, noise(2 * cells), noise(2 * cells), scales, out), SHOW(out, n * n);
    too_wide(n, blocks, noise(2 * cells), noise(cells), scales, out), SHOW(out, n * n);
  }
}
