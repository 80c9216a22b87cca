// Lines that share a scratch row run together, in a buffer with room for each lane or copy.
// RUN: %compare %s --options= | FileCheck %s
// RUN: %to-ssa %s | %opt -passes='print<polly-plans>' -disable-output 2>&1 | FileCheck %s --check-prefix=PLAN
#include "harness.h"

// PLAN: vectorize loop 0
// PLAN: fold {{.*}}[loop 0 modulo 4, *]
KERNEL void solve(int lines, int n, float diagonal[][n], float *scratch, float x[][n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: ran an outer loop in vector lanes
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

// The blocks of a line do not start with its points.
KERNEL void three_unknowns(int lines, int n, float *scratch, float x[][n][3]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: ran an outer loop in vector lanes
  for (int line = 0; line < lines; line++) {
    scratch[0] = 0;
    for (int i = 1; i < n; i++) {
      scratch[i] = 1 / (3 + x[line][i][0] - scratch[i - 1]);
      for (int m = 0; m < 3; m++)
        x[line][i][m] = (x[line][i][m] - x[line][i - 1][m]) * scratch[i];
    }
  }
}

// One field in three is only read, so lanes would have to scatter the other two.
// RUN: %if x86 %{ %clang -O2 -march=x86-64-v4 -DBANDS -Rpass=polly-rs -Rpass-missed=polly-rs -c -o %t.o %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BANDS %}
#ifdef BANDS
void bands(int lines, int n, double x[][n][3]) {
  // BANDS: :[[#@LINE+1]]:{{[0-9]+}}: remark: {{optimized: interleaved|not optimized \(unprofitable}}
  for (int line = 0; line < lines; line++)
    for (int i = 0; i < n - 1; i++) {
      double inverse = 1 / x[line][i][1];
      x[line][i][2] *= inverse;
      x[line][i + 1][1] -= x[line][i + 1][0] * x[line][i][2];
      x[line][i + 1][2] -= x[line][i + 1][0] * inverse;
    }
}
#endif

// Two doubles are too few lanes.
// PLAN: jam loop 0 {{.*}} in 8 copies
// PLAN: fold {{.*}}[loop 0 modulo 8, *]
KERNEL void interleaved(int lines, int n, double *scratch, double x[][n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: interleaved dependence chains (8 at a time)
  for (int line = 0; line < lines; line++) {
    scratch[0] = 0;
    for (int i = 1; i < n; i++)
      scratch[i] = 1 / (3 + x[line][i] - scratch[i - 1]);
    for (int i = n - 2; i >= 0; i--)
      x[line][i] -= scratch[i] * x[line][i + 1];
  }
}

HELPER void run(int lines, int n) {
  float *scratch = floats(n), *x = floats(lines * n);
  solve(lines, n, (void *)floats(lines * n), scratch, (void *)x), SHOW(x, lines * n), SHOW(scratch, n);
  x = floats(3 * lines * n);
  three_unknowns(lines, n, scratch, (void *)x), SHOW(x, 3 * lines * n), SHOW(scratch, n);
  double *row = doubles(n), *y = doubles(lines * n);
  interleaved(lines, n, row, (void *)y), SHOW(y, lines * n), SHOW(row, n);
}

PLAIN int main(void) {
  // CHECK: many lines: new code
  CASE("many lines") EACH(lines, 64, 65, 71) EACH(n, 300, 301, 302, 303) run(lines, n);
  // CHECK: few lines: fallback
  CASE("few lines") run(3, 100);
}
