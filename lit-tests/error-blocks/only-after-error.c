// A block that is reached only through an error block is no statement.
// RUN: %to-ssa %s | %model | FileCheck %s --implicit-check-not='MemRef_log[i0]'
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

PLAIN int recover(void) { return puts("recovering"); }

// CHECK-LABEL: Function: repair
// CHECK: Invalid Context:
// CHECK-NEXT: { : 0 <= broken < n }
// CHECK: { Stmt_if_end[i0] : 0 <= i0 < n }
KERNEL void repair(long n, long broken, int *restrict a, int *restrict log) {
  for (long i = 0; i < n; i++) {
    if (i == broken && recover())
      log[i] = 1;
    a[i] = 0;
  }
}

PLAIN int main(void) {
  int *a = ints(4), *log = ints(4);
  // RUNS: whole: new code
  CASE("whole") repair(4, 4, a, 0), SHOW(a, 4);
  // RUNS: broken: fallback
  CASE("broken") repair(4, 3, a, log), SHOW(a, 4), SHOW(log, 4);
}
