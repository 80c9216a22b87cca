// A walk down the columns becomes a walk along the rows, unless a dependence forbids it.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s -march=native | FileCheck %s
#include "harness.h"

KERNEL void running_sums(int m, int n, float a[m][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interchanged loops for unit stride{{.*}}vectorized
  for (int j = 0; j < n; j++)
    for (int i = 1; i < m; i++)
      a[i][j] += a[i - 1][j];
}

KERNEL void against_the_diagonal(int m, int n, float a[m][n]) {
  // CHECK: :[[#@LINE+2]]:{{[0-9]+}}: remark: optimized:
  // CHECK-NOT: interchanged
  for (int j = 1; j < n; j++)
    for (int i = 0; i < m - 1; i++)
      a[i][j] += a[i + 1][j - 1];
}

PLAIN void run(void (*kernel)(int m, int n, float[m][n])) {
  EACH(start, 0, 1) EACH(m, 0, 1, 2, 5, 18) for (int n = 0; n < 36; n++) {
    guard_the_start = start;
    float *a = floats(m * n);
    kernel(m, n, (void *)a), SHOW(a, m * n);
  }
}

PLAIN int main(void) {
  // CHECK: columns: new code
  CASE("columns") run(running_sums);
  // CHECK: diagonal: new code
  CASE("diagonal") run(against_the_diagonal);
}
