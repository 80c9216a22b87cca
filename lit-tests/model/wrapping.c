// Arithmetic that may wrap is affine under an assumption, which the run-time check tests.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: ring
// CHECK: Assumed Context:
// CHECK-NEXT: start <= 256 - n
// CHECK: -> MemRef_a[start + i0] }
KERNEL void ring(long n, unsigned char start, int *a) {
  unsigned char at = start;
  for (long i = 0; i < n; i++)
    a[at++] += i;
}

PLAIN int main(void) {
  int *a = ints(256);
  // RUNS: to the end: new code
  CASE("to the end") ring(156, 100, a), SHOW(a, 256);
  // RUNS: one past it: fallback
  CASE("one past it") ring(157, 100, a), SHOW(a, 256);
}
