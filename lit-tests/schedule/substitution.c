// Triangular systems are solved in blocks of rows.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void one_side(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: split a triangular recurrence into blocks (of 16)
  for (int i = 0; i < n; i++) {
    double rest = b[0][i];
    for (int j = 0; j < i; j++)
      rest -= a[i][j] * c[0][j];
    c[0][i] = rest / a[i][i];
  }
}

KERNEL void many_sides(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: split a triangular recurrence into blocks{{.*}}packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < i; k++)
        b[i][j] -= a[i][k] * b[k][j];
      b[i][j] /= a[i][i];
    }
}

PLAIN int main(void) {
  // CHECK: one_side: new code
  RUN_AT(one_side, 0, 1, 2, 15, 16, 17, 33, 47, 48, 49, 50, 101);
  // CHECK: many_sides: new code
  RUN_AT(many_sides, 0, 1, 2, 15, 16, 17, 33, 47, 48, 49, 50, 101);
}
