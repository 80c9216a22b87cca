// A subscript that depends on data may touch any cell.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: histogram
// CHECK: -> MemRef_counts[o0] }
// CHECK-NEXT: MayWriteAccess
// CHECK-NEXT: -> MemRef_counts[o0] }
KERNEL void histogram(long n, int *restrict counts, int *values, int *ranks) {
  for (long i = 0; i < n; i++)
    ranks[i] = counts[values[i] & 7]++;
}

PLAIN int main(void) {
  int *counts = ints(8), *a = ints(30), *b = ints(30);
  // RUNS: apart: new code
  CASE("apart") histogram(30, counts, a, b), SHOW(counts, 8), SHOW(b, 30);
  // RUNS: overlapping: fallback
  CASE("overlapping") histogram(29, counts, a, a + 1), SHOW(counts, 8), SHOW(a, 30);
}
