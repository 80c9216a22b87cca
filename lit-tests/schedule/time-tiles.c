// Several time steps of a stencil follow one another through the grid.
// RUN: %compare %s | FileCheck %s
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
}
