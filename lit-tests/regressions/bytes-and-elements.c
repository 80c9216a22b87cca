// An array that is filled or copied as bytes, and computed on as numbers, is still one array.
// RUN: %compare %s | FileCheck %s
#include "squares.h"
#include <string.h>

KERNEL void cleared(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++) {
    memset(c[i], 0, n * sizeof(double));
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[k][i] * b[k][j];
  }
}

KERNEL void copied(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++) {
    memcpy(c[i], a[i], n * sizeof(double));
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] -= a[i][k] * b[k][j];
  }
}

KERNEL void one_byte_changed(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: optimized
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) {
      ((char *)&a[i - 1][j])[5] = i;
      a[i][j] += a[i - 1][j];
    }
}

PLAIN int main(void) {
  // CHECK: cleared: new code
  RUN_AT(cleared, 0, 1, 9, 26);
  // CHECK: copied: new code
  RUN_AT(copied, 0, 1, 9, 26);
  // CHECK: one_byte_changed: new code
  RUN_AT(one_byte_changed, 0, 1, 9, 26);
}
