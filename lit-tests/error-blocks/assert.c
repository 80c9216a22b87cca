// An assertion on counters becomes a condition on the parameters.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
// RUN: %compare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

int *seen;

PLAIN __attribute__((noreturn)) void fail(void) {
  SHOW(seen, 8);
  exit(3);
}

// CHECK-LABEL: Function: spread
// CHECK: Invalid Context:
// CHECK-NEXT: { : n > 0 and m > 0 and size <= -2 + n + m }
// CHECK: { Stmt_if_end[i0, i1] : 0 <= i0 < n and 0 <= i1 < m }
KERNEL void spread(long n, long m, long size, int *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      if (i + j >= size)
        fail();
      a[i + j] += i;
    }
}

PLAIN int main(void) {
  seen = ints(8);
  // RUNS: fits: new code
  CASE("fits") spread(4, 5, 8, seen), SHOW(seen, 8);
  // RUNS: one too many: fallback
  // RUNS: -- exit 3
  CASE("one too many") spread(5, 5, 8, seen);
}
