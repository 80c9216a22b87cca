// Several terms of a sum are added, in their order, between one load and one store of the result.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s --options='force;vector-bits=512' -march=native | FileCheck %s
#include "squares.h"

KERNEL void weighted_rows(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: unrolled and jammed a sum (4 at a time)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[0][j] += b[0][i] * a[i][j];
}

PLAIN int main(void) {
  // CHECK: weighted_rows: new code
  RUN_AT(weighted_rows, 0, 1, 3, 4, 5, 9, 17, 35);
}
