// Elimination is cut into blocks, so that most of it is a packed product.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s --options='force;l1-cache=512;l2-cache=2048' | FileCheck %s
#include "squares.h"

KERNEL void eliminate(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: split a triangular recurrence into blocks{{.*}}packed operands
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

// With a slanted bound at both ends of the sum, blocks would be mostly fringe.
KERNEL void invert(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{interchanged|kept results}}
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++)
      for (int k = j; k < i; k++)
        b[i][j] -= 0.001 * a[i][k] * b[k][j];
}

PLAIN int main(void) {
  // CHECK: eliminate: new code
  RUN_AT(eliminate, 0, 1, 2, 15, 16, 17, 33, 47, 48, 49, 50, 101);
  // CHECK: invert: new code
  RUN_AT(invert, 0, 1, 2, 17, 50, 101);
}
