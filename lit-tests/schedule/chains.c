// Where the inner loop waits for its own last result, several rows go through it together.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void row_products(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains (8 at a time)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[0][i] += a[i][j] * b[0][j];
}

KERNEL void smooth_rows(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      b[i][j] = 0.25 * b[i][j - 1] + a[i][j];
}

// Eight rows that are read and eight that are written could exceed the ways of a cache.
KERNEL void running_sums(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains (4 at a time)
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      b[i][j] = b[i][j - 1] + a[i][j];
}

// The rows together test for the diagonal only near it.
KERNEL void off_diagonal(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains (8 at a time); peeled the edges
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (j != i)
        c[0][i] += a[i][j] * b[0][j];
}

PLAIN int main(void) {
  // CHECK: row_products: new code
  RUN_AT(row_products, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: smooth_rows: new code
  RUN_AT(smooth_rows, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: running_sums: new code
  RUN_AT(running_sums, 0, 1, 2, 3, 4, 5, 17, 35);
  // CHECK: off_diagonal: new code
  RUN_AT(off_diagonal, 0, 1, 2, 7, 8, 9, 17, 35);
}
