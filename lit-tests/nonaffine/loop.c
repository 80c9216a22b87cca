// A loop of unknown length lies within one statement. Its counter is read after it.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: roots
// CHECK: { Stmt_while_cond__TO__while_end[i0] : 0 <= i0 < n }
// CHECK: -> MemRef_from[i0] }
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: -> MemRef_root_0[] }
KERNEL void roots(long n, int *to, int *from) {
  for (long i = 0; i < n; i++) {
    int root = 0;
    while (root * root < from[i])
      root++;
    to[i] = root;
  }
}

PLAIN int main(void) {
  int *a = ints(20), *b = ints(20);
  // RUNS: apart: new code
  CASE("apart") roots(20, a, b), SHOW(a, 20);
  // RUNS: overlapping: fallback
  CASE("overlapping") roots(19, a + 1, a), SHOW(a, 20);
}
