// A function of counters is computed where it is used, even after its loop, and needs no scalar.
// RUN: %to-ssa %s | %model | FileCheck %s --implicit-check-not='[Scalar: 1]'
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: lengths
// CHECK: -> MemRef_ends[i0] }
KERNEL void lengths(long n, int *ends, int *marks) {
  for (long i = 0; i < n; i++) {
    long j = 1;
    for (; j < i; j += 2)
      marks[j] += i * j;
    ends[i] = j;
  }
}

PLAIN int main(void) {
  int *a = ints(9), *b = ints(9);
  // RUNS: apart: new code
  CASE("apart") lengths(9, a, b), SHOW(a, 9), SHOW(b, 9);
  // RUNS: the same: fallback
  CASE("the same") lengths(9, a, a), SHOW(a, 9);
}
