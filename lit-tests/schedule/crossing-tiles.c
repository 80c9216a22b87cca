// One array is walked along its rows and another down its columns.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void reads_down(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled crossing walks
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[j][i] + b[i][j];
}

KERNEL void writes_down(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled crossing walks
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[j][i] = a[i][j];
}

PLAIN int main(void) {
  // CHECK: reads_down: new code
  RUN_AT(reads_down, 0, 1, 7, 9, 16, 17, 257);
  // CHECK: writes_down: new code
  RUN_AT(writes_down, 0, 1, 7, 9, 16, 17, 257);
}
