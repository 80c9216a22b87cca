// Two recurrences of one loop stay in it, though one feeds the other, so that they wait side by side.
// RUN: %compare %s --options= | FileCheck %s
// RUN: %to-ssa %s | %opt -passes='print<polly-ast>' -disable-output | FileCheck %s --check-prefix=LOOPS
#include "harness.h"

// LOOPS:      lanes
// LOOPS-NEXT: for (int c0
// LOOPS-NEXT: for (int c1
// LOOPS-NEXT: Stmt
// LOOPS-NEXT: Stmt
KERNEL void eliminate(long n, float p[restrict n][n], float q[restrict n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < n; j++) {
      p[i][j] = 1 / (p[i][j - 1] + 3);
      q[i][j] = (q[i][j] - q[i][j - 1]) / (p[i][j - 1] + 4);
    }
}

PLAIN int main(void) {
  // CHECK: lines: new code
  CASE("lines") EACH(n, 100, 103) {
    float *p = floats(n * n), *q = floats(n * n);
    eliminate(n, (void *)p, (void *)q), SHOW(p, n * n), SHOW(q, n * n);
  }
}
