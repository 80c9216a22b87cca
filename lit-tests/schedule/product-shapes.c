// Tiles follow the target, and their edges touch nothing before or after an array.
// RUN: %compare %s --options='force;vector-bits=128' | FileCheck %s -DCOLUMNS=4 --check-prefixes=CHECK,%if x86 %{SHAPE%} %else %{ANY%}
// RUN: %compare %s --options='force;vector-bits=512;l1-cache=1024;l2-cache=4096' | FileCheck %s -DCOLUMNS=16 --check-prefixes=CHECK,%if x86 %{SHAPE%} %else %{ANY%}
// RUN: %compare %s -march=native | FileCheck %s --check-prefixes=CHECK,ANY
#include "harness.h"

// SHAPE: optimized: packed operands for register tiles (6 x [[COLUMNS]])
// ANY: optimized: packed operands for register tiles
KERNEL void product(int m, int n, int l, double c[m][n], double a[m][l], double b[l][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < l; k++)
        c[i][j] += a[i][k] * b[k][j];
}

PLAIN void run(int m, int n, int l) {
  double *c = doubles(m * n);
  product(m, n, l, (void *)c, (void *)doubles(m * l), (void *)doubles(l * n)), SHOW(c, m * n);
}

PLAIN int main(void) {
  // CHECK: edges: new code
  CASE("edges") EACH(start, 0, 1) {
    guard_the_start = start;
    EACH(m, 1, 5, 6, 7, 8, 9, 17) for (int n = 1; n < 27; n++) run(m, n, 3);
  }
  // CHECK: past a block: new code
  CASE("past a block") run(1537, 5, 2), run(7, 1537, 3), run(9, 25, 385), run(67, 70, 31);
}
