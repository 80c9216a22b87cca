// With folded accesses, the cell before a row is the last of the row above, and the check passes.
// RUN: %to-ssa %s | %model -polly-precise-fold-accesses | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=PLAIN
// RUN: %compare-bare %s --options='force;precise-fold-accesses' | FileCheck %s --check-prefix=FOLDED
#include "harness.h"

// CHECK: Stmt_for_body3[i0, 0] -> MemRef_a[i0, -1 + n]
KERNEL void running_sum(long n, int *a) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] += a[i * n + j - 1];
}

PLAIN int main(void) {
  int *a = ints(49);
  // PLAIN: across rows: fallback
  // FOLDED: across rows: new code
  CASE("across rows") running_sum(7, a), SHOW(a, 49);
}
