// Lines that share a scratch row are interleaved, in a buffer with one row for each copy.
// RUN: %compare %s --options= | FileCheck %s
// RUN: %to-ssa %s | %opt -passes='print<polly-plans>' -disable-output 2>&1 | FileCheck %s --check-prefix=PLAN
#include "harness.h"

// PLAN: fold {{.*}}[loop 0 modulo 8, *]
KERNEL void solve(int lines, int n, double diagonal[][n], double *scratch, double x[][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains (8 at a time)
  for (int line = 0; line < lines; line++) {
    scratch[0] = 0;
    for (int i = 1; i < n; i++) {
      scratch[i] = 1 / (3 + diagonal[line][i] - scratch[i - 1]);
      x[line][i] = (x[line][i] - x[line][i - 1]) * scratch[i];
    }
    for (int i = n - 2; i >= 0; i--)
      x[line][i] -= scratch[i] * x[line][i + 1];
  }
}

HELPER void run(int lines, int n) {
  double *scratch = doubles(n), *x = doubles(lines * n);
  solve(lines, n, (void *)doubles(lines * n), scratch, (void *)x), SHOW(x, lines * n), SHOW(scratch, n);
}

PLAIN int main(void) {
  // CHECK: many lines: new code
  CASE("many lines") EACH(lines, 32, 33, 39) run(lines, 100);
  // CHECK: few lines: fallback
  CASE("few lines") run(3, 100);
}
