// Sums of narrow products that share too little to be packed add a vector of their terms at a time.
// RUN: %compare %s --options='force;verify' | FileCheck %s
// RUN: %compare %s --options='force;verify' -march=native | FileCheck %s
// RUN: %compare %s --options= -DGATES | FileCheck %s --check-prefix=GATES
// RUN: env POLLY_RS_OPTIONS=force %clang -O2 -S %s -o - -DKERNELS_ONLY --target=aarch64-linux-gnu -mcpu=neoverse-n1 \
// RUN:   | FileCheck %s --check-prefix=ARM
#ifdef KERNELS_ONLY
#define KERNEL
#else
#include "harness.h"
#endif

#define LAYER(name, left, right, term)                                                             \
  KERNEL void name(int n, int depth, int p, int q, void *first, void *second, unsigned *out) {     \
    left *a = first;                                                                               \
    right *b = second;                                                                             \
    for (int i = 0; i < n; i++)                                                                    \
      for (int k = 0; k < depth; k++)                                                              \
        out[i] += term;                                                                            \
  }

#define B b[i * depth + k]
// ARM: sdot
// CHECK-COUNT-11: optimized: added products of narrow integers
LAYER(mixed, unsigned char, signed char, a[k] * B)
LAYER(swapped, signed char, unsigned char, a[k] * B)
LAYER(signed_bytes, signed char, signed char, (a[k] - p) * (B + q))
LAYER(unsigned_bytes, unsigned char, unsigned char, (a[k] + p) * B)
LAYER(shorts, unsigned short, short, (unsigned)a[k] * (B - q))
LAYER(nibbles, signed char, unsigned char, a[k] * ((B & 15) - 8))
LAYER(squares, unsigned char, unsigned char, (a[k] - B) * (a[k] - B))
LAYER(zero_point_of_row, signed char, signed char, a[depth - 1 - k] * (B - b[i * depth]))

KERNEL void triangle(int n, int depth, int p, int q, void *first, void *second, unsigned *out) {
  signed char *a = first, *b = second;
  for (int i = 0; i < n; i++)
    for (int k = 3 * i; k < depth; k++)
      out[i] += (a[k] + p) * B;
}

// One total for all rows: the partial sums go through both loops, and may end without a term.
KERNEL void total(int n, int depth, int p, int q, void *first, void *second, unsigned *out) {
  signed char *a = first, *b = second;
  unsigned sum = q;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < depth; k++)
      sum += (a[k] + p) * B;
  *out = sum;
}

KERNEL void groups(int n, int count, int size, signed char *a, signed char *b, float *scales, float *out) {
  for (int i = 0; i < n; i++) {
    float all = 0;
    for (int group = 0; group < count; group++) {
      int sum = 0;
      for (int k = 0; k < size; k++)
        sum += a[group * size + k] * b[(i * count + group) * size + k];
      all += sum * scales[i * count + group];
    }
    out[i] = all;
  }
}

// The sum so far is no zero point.
// CHECK-NOT: narrow integers
LAYER(fed_back, signed char, signed char, (a[k] + out[i]) * B)

#ifndef KERNELS_ONLY
HELPER void *noise(int bytes) {
  unsigned char *values = guarded(bytes);
  for (int i = 0; i < bytes; i++)
    values[i] = rand() % 4 ? rand() : 127 + rand() % 2;
  return values;
}

HELPER void run(__typeof__(mixed) kernel, int bytes, int n, int depth) {
  int *out = ints(n);
  kernel(n, depth, 77, -1000, noise(depth * bytes), noise(n * depth * bytes), (void *)out), SHOW(out, n);
}

#define RUN(kernel, bytes)                                                                         \
  CASE(#kernel) EACH(n, 1, 4, 9) EACH(depth, 1, 7, 8, 15, 16, 17, 31, 32, 33, 64, 133) run(kernel, bytes, n, depth);

PLAIN int main(void) {
#ifdef GATES
  // GATES: many terms: new code
  CASE("many terms") run(mixed, 1, 50, 300), run(signed_bytes, 1, 50, 300), run(squares, 1, 50, 300);
  // GATES: few terms: fallback
  CASE("few terms") run(mixed, 1, 50, 7);
#else
  // CHECK-COUNT-11: : new code
  RUN(mixed, 1) RUN(swapped, 1) RUN(signed_bytes, 1) RUN(unsigned_bytes, 1) RUN(shorts, 2)
  RUN(nibbles, 1) RUN(squares, 1) RUN(zero_point_of_row, 1) RUN(triangle, 1) RUN(total, 1)
  CASE("groups") EACH(n, 3, 8) EACH(size, 5, 32, 40) {
    float *out = floats(n);
    groups(n, 3, size, noise(3 * size), noise(n * 3 * size), floats(n * 3), out), SHOW(out, n);
  }
  RUN(fed_back, 1)
#endif
}
#endif
