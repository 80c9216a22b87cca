// A value that is used after the region goes through a slot, and is merged with the original's.
// RUN: %to-ssa %s > %t.ll
// RUN: %model %t.ll | FileCheck %s
// RUN: %regenerate %t.ll | FileCheck %s --check-prefix=IR
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: prefix_sums
// CHECK: -> MemRef_sum_0__phi[] }
// CHECK: MustWriteAccess := [Reduction Type: NONE] [Scalar: 1]
// CHECK-NEXT: -> MemRef_sum_0[] }

// IR-LABEL: define {{.*}} @prefix_sums
// IR-DAG: %sum.0.phiops = alloca float
// IR-DAG: %sum.0.s2a = alloca float
// IR-DAG: polly.stmt.for.body
// IR-DAG: polly.merge_new_and_old:
KERNEL float prefix_sums(long n, float start, float *to, float *from) {
  float sum = start;
  for (long i = 0; i < n; i++)
    to[i] = sum += from[i];
  return sum;
}

PLAIN int main(void) {
  float *a = floats(9), *b = floats(9);
  // RUNS: apart: new code
  CASE("apart") printf("%a\n", prefix_sums(9, 0.1f, a, b)), SHOW(a, 9);
  // RUNS: empty: new code
  // RUNS-NEXT: 0x1p+1
  CASE("empty") printf("%a\n", prefix_sums(0, 2, a, b));
  // RUNS: overlapping: fallback
  CASE("overlapping") printf("%a\n", prefix_sums(8, 0.1f, a + 1, a)), SHOW(a, 9);
}
