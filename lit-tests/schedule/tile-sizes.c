// Tiles of the sizes given, skewed where the dependences need it. A loop without a size gets 32.
// RUN: %compare %s --options='force;tile-sizes=4,5' | FileCheck %s
#include "squares.h"

KERNEL void product(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled (4 x 5 x 32)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void skewed(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: tiled (4 x 5)
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = 0.5 * (a[i - 1][j + 1] + a[i][j - 1]);
}

PLAIN int main(void) {
  // CHECK: product: new code
  RUN_AT(product, 0, 1, 4, 5, 6, 33);
  // CHECK: skewed: new code
  RUN_AT(skewed, 0, 1, 4, 5, 6, 33);
}
