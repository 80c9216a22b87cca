// Without force, the new code runs only at sizes where it pays.
// RUN: %compare %s --options= | FileCheck %s
#include "harness.h"

KERNEL void product(int m, int n, int l, float *c, float *a, float *b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < l; k++)
        c[i * n + j] += a[i * l + k] * b[k * n + j];
}

KERNEL void transpose(int n, float to[n][n], float from[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled crossing walks
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i][j] = from[j][i];
}

PLAIN void multiply(int m, int n, int l) {
  float *c = floats(m * n);
  product(m, n, l, c, floats(m * l), floats(l * n)), SHOW(c, m * n);
}

PLAIN void turn(int n) {
  float *to = floats(n * n);
  transpose(n, (void *)to, (void *)floats(n * n)), SHOW(to, n * n);
}

PLAIN int main(void) {
  // CHECK: tiny: fallback
  CASE("tiny") multiply(3, 3, 3);
  // CHECK: thin: fallback
  CASE("thin") multiply(300, 1, 300);
  // CHECK: large: new code
  CASE("large") multiply(100, 100, 100);
  // CHECK: in cache: fallback
  CASE("in cache") turn(20);
  // CHECK: beyond the cache: new code
  CASE("beyond the cache") turn(1000);
}
