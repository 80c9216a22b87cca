// Loads of one cell are one class, loaded when any of them would be.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: either
// CHECK: Invariant Accesses: {
// CHECK-NEXT: ReadAccess
// CHECK-NEXT: -> MemRef_count[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : right > 0 or left > 0 }
// CHECK-NEXT: }
// CHECK: left > 0 and 0 <= i0 <= 3 and 0 <= i1 < p_1 }
// CHECK: right > 0 and 0 <= i0 <= 3 and 0 <= i1 < p_1 }
KERNEL void either(long left, long right, long *count, int *restrict a) {
  for (long i = 0; i < 4; i++) {
    if (left > 0)
      for (long j = 0; j < *count; j++)
        a[j] += 1;
    if (right > 0)
      for (long j = 0; j < *count; j++)
        a[j] *= 2;
  }
}

PLAIN int main(void) {
  long count = 6;
  int *a = ints(6);
  // RUNS: left: new code
  CASE("left") either(1, 0, &count, a), SHOW(a, 6);
  // RUNS: right: new code
  CASE("right") either(0, 1, &count, a), SHOW(a, 6);
  // RUNS: null: new code
  CASE("null") either(0, 0, 0, a), SHOW(a, 6);
  // RUNS: guard page: new code
  CASE("guard page") either(0, 0, forbidden(), a), SHOW(a, 6);
}
