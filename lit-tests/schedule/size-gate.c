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

KERNEL void lower_half(int n, float c[n][n], float a[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

KERNEL void transpose(int n, float to[n][n], float from[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled crossing walks
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i][j] = from[j][i];
}

KERNEL void gradient(int batches, int steps, int n, float *weights, float *out, float *in) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands{{.*}}with sums of at least
  for (int o = 0; o < n; o++)
    for (int b = 0; b < batches; b++)
      for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++)
          weights[o * n + i] += in[(b * steps + t) * n + i] * out[(b * steps + t) * n + o];
}

PLAIN void learn(int batches, int steps, int n) {
  float *weights = floats(n * n);
  gradient(batches, steps, n, weights, floats(batches * steps * n), floats(batches * steps * n)), SHOW(weights, n * n);
}

PLAIN void multiply(int m, int n, int l) {
  float *c = floats(m * n);
  product(m, n, l, c, floats(m * l), floats(l * n)), SHOW(c, m * n);
}

PLAIN void update(int n) {
  float *c = floats(n * n);
  lower_half(n, (void *)c, (void *)floats(n * n)), SHOW(c, n * n);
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
  // CHECK: small square: new code
  CASE("small square") multiply(20, 20, 20);
  // CHECK: small triangle: fallback
  CASE("small triangle") update(20);
  // CHECK: large triangle: new code
  CASE("large triangle") update(60);
  // CHECK: one term: fallback
  CASE("one term") learn(1, 1, 200);
  // CHECK: terms in any loop: new code
  CASE("terms in any loop") learn(1, 256, 200), learn(256, 1, 200), learn(16, 16, 200);
  // CHECK: in cache: fallback
  CASE("in cache") turn(20);
  // CHECK: beyond the cache: new code
  CASE("beyond the cache") turn(1000);
}
