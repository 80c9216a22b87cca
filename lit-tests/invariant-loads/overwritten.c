// A bound that lies in the array being written is hoisted for the runs that do not reach it.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: reset
// CHECK: -> MemRef_a[10] }
// CHECK-NEXT: Execution Context
// CHECK: Invalid Context:
// CHECK-NEXT: { : n >= 11 and p_1 >= 11 }
KERNEL void reset(long n, long *a) {
  for (long i = 0; i < n; i++)
    if (i < a[10])
      a[i] = 0;
}

PLAIN int main(void) {
  long *a = longs(16);
  a[10] = 14;
  // RUNS: short of it: new code
  CASE("short of it") reset(10, a), SHOW(a, 16);
  // RUNS: over it: fallback
  CASE("over it") reset(16, a), SHOW(a, 16);
}
