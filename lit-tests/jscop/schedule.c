// Imported schedules: tiled, in pieces, with ties, and with statements fused in another order.
// RUN: rm -rf %t && mkdir -p %t/exported && cd %t && %to-ssa %s > in.ll
// RUN: %opt -disable-output -passes=polly-export-jscop -polly-import-jscop-dir=exported in.ll

// RUN: %edit-jscop exported edited shuffle \
// RUN:   'schedule:Stmt_first={ Stmt_first[i, j] -> [0, floor(j / 4), o, j, i] : o mod 4 = 0 and o <= i < o + 4 }' \
// RUN:   'schedule:Stmt_second=[n] -> { Stmt_second[i] -> [1, n - i, 0, 0, 0] : i mod 2 = 0; Stmt_second[i] -> [2, 0, 0, 0, 0] : i mod 2 = 1 }'
// RUN: %compare-bare %s --options=import-jscop=edited | FileCheck %s --check-prefix=RUNS

// RUN: %edit-jscop exported edited \
// RUN:   'schedule:Stmt_first={ Stmt_first[i, j] -> [-i, 0, j] }' 'schedule:Stmt_second={ Stmt_second[i] -> [-i, 1, 0] }'
// RUN: %compare-bare %s --options=import-jscop=edited | FileCheck %s --check-prefix=RUNS
// RUN: %opt -disable-output -passes='print<polly-ast><import-jscop=edited>' in.ll | FileCheck %s
// CHECK:      for (
// CHECK-NEXT:   for (
// CHECK-NEXT:     Stmt_first(-c0, c1)
// CHECK:        Stmt_second(-c0)
// CHECK-NOT:  for (
#include "harness.h"

KERNEL void kernel(long n, int *a, int *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
    first:
      a[i * n + j] += b[i] * j;
  for (long i = 0; i < n; i++)
  second:
    b[i] = a[i * n + i];
}

PLAIN int main(void) {
  int *a = ints(81), *b = ints(9);
  // RUNS: apart: new code
  CASE("apart") kernel(9, a, b), SHOW(a, 81), SHOW(b, 9);
  // RUNS: overlapping: fallback
  CASE("overlapping") kernel(9, a, a + 5), SHOW(a, 81);
}
