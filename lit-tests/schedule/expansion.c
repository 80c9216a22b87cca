// Scalars and scratch rows get a copy for each iteration. Their last values are still there afterwards.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void centre_columns(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}interchanged loops
  for (int j = 0; j < n; j++) {
    double total = 0;
    for (int i = 0; i < n; i++)
      total += a[i][j];
    for (int i = 0; i < n; i++)
      b[i][j] = a[i][j] - total / n;
  }
}

KERNEL void scratch_row(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      c[0][j] = 0;
      for (int k = 0; k < n; k++)
        c[0][j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < n; j++)
      a[i][j] = c[0][j];
  }
}

KERNEL void last_sum(SQUARES) {
  double sum = -1;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  printf("%a\n", sum);
}

PLAIN int main(void) {
  // CHECK: centre_columns: new code
  RUN_AT(centre_columns, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: scratch_row: new code
  RUN_AT(scratch_row, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: last_sum: new code
  RUN_AT(last_sum, 0, 1, 2, 7, 8, 9, 17, 35);
}
