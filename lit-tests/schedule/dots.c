// Products and distances of narrow integers are packed as words, with any signs and zero points.
// DEFINE: %{options} = --options='force;l1-cache=1024;l2-cache=4096'
// RUN: %compare %s %{options} | FileCheck %s
// RUN: %compare %s %{options} -march=native | FileCheck %s
#include "harness.h"

#define LAYER(name, left, right, term)                                                             \
  KERNEL void name(int m, int n, int depth, int p, int q, void *first, void *second,               \
                   unsigned out[restrict][n]) {                                                    \
    left *a = first;                                                                               \
    right *b = second;                                                                             \
    for (int i = 0; i < m; i++)                                                                    \
      for (int j = 0; j < n; j++)                                                                  \
        for (int k = 0; k < depth; k++)                                                            \
          out[i][j] += term;                                                                       \
  }

#define A a[i * depth + k]
// CHECK-COUNT-7: optimized: packed operands
LAYER(mixed, unsigned char, signed char, A * b[j * depth + k])
LAYER(swapped, signed char, unsigned char, A * b[k * n + j])
LAYER(signed_bytes, signed char, signed char, (A - p) * (b[j * depth + k] + q))
LAYER(unsigned_bytes, unsigned char, unsigned char, (A + p) * b[k * n + j])
LAYER(shorts, unsigned short, short, (unsigned)A * (b[j * depth + k] - q))
LAYER(nibbles, signed char, unsigned char, A * ((b[j * depth + k] & 15) - 8))
LAYER(distances, signed char, signed char, abs(A - b[j * depth + k]))

HELPER void *noise(int bytes) {
  unsigned char *values = guarded(bytes);
  for (int i = 0; i < bytes; i++)
    values[i] = rand() % 4 ? rand() : 127 + rand() % 2;
  return values;
}

#define RUN(kernel, bytes)                                                                         \
  CASE(#kernel) EACH(m, 1, 9) EACH(n, 1, 17, 49) EACH(depth, 1, 3, 8, 133) {                       \
    int *out = ints(m * n);                                                                        \
    kernel(m, n, depth, 77, -1000, noise(m * depth * bytes), noise(n * depth * bytes), (void *)out); \
    SHOW(out, m * n);                                                                              \
  }

PLAIN int main(void) {
  // CHECK-COUNT-7: : new code
  RUN(mixed, 1) RUN(swapped, 1) RUN(signed_bytes, 1) RUN(unsigned_bytes, 1)
  RUN(shorts, 2) RUN(nibbles, 1) RUN(distances, 1)
}
