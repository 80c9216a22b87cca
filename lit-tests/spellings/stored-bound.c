// LLVM takes a bound from the store before the nest in the first iteration, and loads it in the others.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void product(int *rows, int *columns, int most, int n, int *c, const int *a) {
  *rows = most < n ? most : n;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < *rows; i++)
    for (int j = 0; j < *columns; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] & a[j * n + k];
}

// The sums of a block all start from one value, which a branch picks.
KERNEL void layer(int blocks, int n, float *out, const float *in, const float *weights, const float *bias) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int block = 0; block < blocks; block++)
    for (int o = 0; o < n; o++) {
      float start = o < n / 2 ? 0 : bias[o], sums[8];
      for (int row = 0; row < 8; row++)
        sums[row] = start;
      for (int i = 0; i < n; i++)
        for (int row = 0; row < 8; row++)
          sums[row] += in[(8 * block + row) * n + i] * weights[o * n + i];
      for (int row = 0; row < 8; row++)
        out[(8 * block + row) * n + o] = sums[row];
    }
}

PLAIN int main(void) {
  int n = 19, rows, *c = ints(n * n);
  // CHECK: apart: new code
  CASE("apart") EACH(most, 1, 7, 30) product(&rows, &n, most, n, c, ints(n * n)), SHOW(c, n * n);
  // CHECK: bound among the results: fallback
  CASE("bound among the results") product(c + n + 3, &n, 5, n, c, guarded(n * n * sizeof(int))), SHOW(c, n * n);
  // CHECK: layer: new code
  CASE("layer") EACH(blocks, 1, 3) {
    float *out = floats(8 * blocks * n);
    layer(blocks, n, out, floats(8 * blocks * n), floats(n * n), floats(n)), SHOW(out, 8 * blocks * n);
  }
}
