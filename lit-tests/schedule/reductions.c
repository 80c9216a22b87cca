// A sum over all cells is reordered only if that is exact or allowed.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

// CHECK: remark: {{.*}} optimized: interchanged loops
KERNEL void integers(long n, int *sum, int a[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      *sum += a[i][j];
}

// CHECK-NEXT: remark: {{.*}} optimized: interchanged loops
KERNEL void loose(long n, float *sum, int a[n][n]) {
#pragma clang fp reassociate(on)
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      *sum += a[i][j];
}

// CHECK-NEXT: remark: {{.*}} optimized: regenerated with no change
KERNEL void strict(long n, float *sum, float a[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      *sum += a[i][j];
}

#define SUM(kernel, type, values)                                                                  \
  CASE(#kernel) EACH(n, 0, 1, 2, 9, 67) {                                                          \
    type sum = 0;                                                                                  \
    kernel(n, &sum, (void *)values(n * n)), SHOW(&sum, 1);                                         \
  }

PLAIN int main(void) {
  // CHECK: integers: new code
  SUM(integers, int, ints)
  // Small whole numbers add up exactly in any order.
  // CHECK: loose: new code
  SUM(loose, float, ints)
  // CHECK: strict: new code
  SUM(strict, float, floats)
}
