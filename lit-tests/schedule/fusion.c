// Passes over the same data share their loops, as far as the dependences allow.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void two_passes(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: fused passes over the same data
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = 3 * a[i][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] += a[i][j] * b[i][j];
}

KERNEL void reads_ahead(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{(vectorized|regenerated)}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = 3 * a[i][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] += a[i][j] * b[n - 1 - i][j];
}

PLAIN int main(void) {
  // CHECK: two_passes: new code
  RUN_AT(two_passes, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: reads_ahead: new code
  RUN_AT(reads_ahead, 0, 1, 2, 7, 8, 9, 17, 35);
}
