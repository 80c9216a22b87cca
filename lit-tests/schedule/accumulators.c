// A scalar sum moves into the cell that it ends in, or into a buffer if that cell is still needed.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void stored(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

KERNEL void blended(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = 0.5 * c[i][j] + 2 * sum;
    }
}

KERNEL void forwarded(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double scaled = 1.5 * a[i][k];
      for (int j = 0; j < n; j++)
        c[i][j] += scaled * b[k][j];
    }
}

// With both loops known to run, the store takes the last value of the inner one.
KERNEL void over_two_loops(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n / 2; i++)
    for (int j = 0; j < n / 2; j++) {
      double sum = 0;
      for (int tap = 0; tap < n / 2; tap++)
        for (int k = 0; k < n; k++)
          sum += a[i + tap][k] * b[k][j + n / 2];
      c[i][j] = sum;
    }
}

PLAIN int main(void) {
  // CHECK: stored: new code
  RUN_AT(stored, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: blended: new code
  RUN_AT(blended, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: forwarded: new code
  RUN_AT(forwarded, 0, 1, 2, 7, 8, 9, 17, 35);
  // CHECK: over_two_loops: new code
  RUN_AT(over_two_loops, 2, 7, 8, 9, 17, 35);
}
