// Each result takes its terms in the order of the source, however the loops around it move.
// In any other order, the small terms would not be lost beside the large one.
// RUN: %compare %s -march=native | FileCheck %s
#include "harness.h"

enum { N = 70 };

// CHECK: optimized: {{interleaved dependence chains|ran an outer loop in vector lanes}}
KERNEL void along_rows(int n, float *sum, float a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sum[i] += a[i][j];
}

// CHECK: optimized: {{.*}}unrolled and jammed a sum
KERNEL void down_columns(int n, float *sum, float a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum[j] += a[i][j];
}

PLAIN void run(void (*kernel)(int n, float *, float[n][n]), float first, float others) {
  float *sum = floats(N), *a = floats(N * N);
  for (int at = 0; at < N * N; at++)
    sum[at % N] = first, a[at] = others;
  kernel(N, sum, (void *)a);
  printf("%g %g\n", sum[0] - first, sum[N - 1]), SHOW(sum, N);
}

PLAIN int main(void) {
  // CHECK: rows: new code
  // CHECK-NEXT: {{^}}0 1e+08
  // CHECK: {{^}}0 -0
  CASE("rows") run(along_rows, 1e8, 3), run(along_rows, -0.0, -0.0);
  // CHECK: columns: new code
  // CHECK-NEXT: {{^}}0 1e+08
  // CHECK: {{^}}0 -0
  CASE("columns") run(down_columns, 1e8, 3), run(down_columns, -0.0, -0.0);
}
