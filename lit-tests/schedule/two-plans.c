// A product has a second plan for the shapes that are too thin to pack. Small ones run the original.
// RUN: %compare %s --options= | FileCheck %s
#include "harness.h"

KERNEL void multiply(int m, int n, int depth, float c[m][n], float a[m][depth], float b[depth][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands {{.*}}; or else
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[k][j];
}

HELPER void run(int m, int n, int depth) {
  float *c = floats(m * n);
  multiply(m, n, depth, (void *)c, (void *)floats(m * depth), (void *)floats(depth * n)), SHOW(c, m * n);
}

PLAIN int main(void) {
  // CHECK: square: new code
  CASE("square") run(70, 70, 70);
  // CHECK: one row: new code
  CASE("one row") run(1, 300, 300);
  // CHECK: one column: fallback
  CASE("one column") run(300, 1, 300);
  // CHECK: small: fallback
  CASE("small") run(3, 3, 3);
}
