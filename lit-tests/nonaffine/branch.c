// A branch on data makes a subregion one statement, whose writes may or may not happen.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: divide
// CHECK: { Stmt_for_body__TO__if_end[i0] : 0 <= i0 < n }
// CHECK: MayWriteAccess
// CHECK-NEXT: -> MemRef_to[i0] }
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: -> MemRef_quotient_0__phi[] }
KERNEL void divide(long n, int *to, int *by) {
  for (long i = 0; i < n; i++) {
    int quotient = -1;
    if (by[i] % 3)
      quotient = to[i] = to[i] / (by[i] % 3);
    by[i] = quotient;
  }
}

PLAIN int main(void) {
  int *a = ints(20), *b = ints(20);
  // RUNS: apart: new code
  CASE("apart") divide(20, a, b), SHOW(a, 20), SHOW(b, 20);
  // RUNS: overlapping: fallback
  CASE("overlapping") divide(19, a + 1, a), SHOW(a, 20);
}
