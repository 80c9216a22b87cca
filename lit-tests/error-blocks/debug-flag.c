// A call under an invariant condition is assumed not to run; when it would, the original runs.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: scale
// CHECK: Invalid Context:
// CHECK-NEXT: { : n > 0 and (debug < 0 or debug > 0) }
// CHECK-NOT: Stmt_if_then
// CHECK: { Stmt_if_end[i0] : 0 <= i0 < n }
KERNEL void scale(long n, int debug, int *a) {
  for (long i = 0; i < n; i++) {
    if (debug)
      printf("at %ld\n", i);
    a[i] *= 3;
  }
}

PLAIN int main(void) {
  int *a = ints(2);
  // RUNS: quiet: new code
  CASE("quiet") scale(2, 0, a), SHOW(a, 2);
  // RUNS: loud: fallback
  // RUNS-NEXT: at 0
  // RUNS-NEXT: at 1
  CASE("loud") scale(2, 1, a), SHOW(a, 2);
}
