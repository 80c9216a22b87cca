// Several time steps of a stencil follow one another through the grid.
// RUN: %compare %s | FileCheck %s
// RUN: POLLY_RS_LOG=debug %clang -O2 -S %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=JAMS
#include "harness.h"

KERNEL void plane(int steps, int n, float a[n][n], float b[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps{{.*}}vectorized
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.25f * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.5f * (b[i + 1][j - 1] + b[i - 1][j + 1]);
  }
}

KERNEL void space(int steps, int n, float a[n][n][n], float b[n][n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps{{.*}}vectorized
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          b[i][j][k] = 0.5f * (a[i - 1][j + 1][k] + a[i + 1][j - 1][k + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          a[i][j][k] = b[i][j][k];
  }
}

// Rows that are two apart share the one between them.
// JAMS: space: optimized
// JAMS: jam loop 4 of {{.*}} in 4 copies
// JAMS: cross: optimized
KERNEL void cross(int steps, int n, float a[2][n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps{{.*}}vectorized
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[1 - t % 2][i][j] = 0.25f * (a[t % 2][i - 1][j] + a[t % 2][i + 1][j] + a[t % 2][i][j - 1] + a[t % 2][i][j + 1]);
}

// JAMS: jam loop 3 of {{.*}} in 4 copies
// JAMS: line: optimized
KERNEL void line(int steps, int n, float a[2][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps{{.*}}vectorized
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      a[1 - t % 2][i] = 0.5f * (a[t % 2][i - 1] + a[t % 2][i + 1]);
}

PLAIN int main(void) {
  // CHECK: plane: new code
  CASE("plane") EACH(steps, 0, 1, 16, 17, 35) EACH(n, 0, 2, 3, 4, 11, 41) {
    float *a = floats(n * n), *b = floats(n * n);
    plane(steps, n, (void *)a, (void *)b), SHOW(a, n * n), SHOW(b, n * n);
  }
  // CHECK: space: new code
  CASE("space") EACH(steps, 0, 1, 8, 9) EACH(n, 0, 3, 4, 27) {
    float *a = floats(n * n * n), *b = floats(n * n * n);
    space(steps, n, (void *)a, (void *)b), SHOW(a, n * n * n), SHOW(b, n * n * n);
  }
  // CHECK: cross: new code
  CASE("cross") EACH(steps, 0, 1, 17, 70) EACH(n, 2, 3, 6, 7, 41) {
    float *a = floats(2 * n * n);
    cross(steps, n, (void *)a), SHOW(a, 2 * n * n);
  }
  // CHECK: line: new code
  CASE("line") EACH(steps, 0, 1, 17, 130) EACH(n, 2, 3, 17, 18, 19, 4500) {
    float *a = floats(2 * n);
    line(steps, n, (void *)a), SHOW(a, 2 * n);
  }
}
