// memset, memcpy and memmove are loops over elements.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

// CHECK-LABEL: Function: clear_rows
// CHECK: i32 MemRef_a[*][m];
// CHECK: { Stmt_for_body_part1[i0, i1] : 0 <= i0 < n and 0 <= i1 < m }
// CHECK: -> MemRef_a[i0, i1] }
KERNEL void clear_rows(long n, long m, int *a) {
  for (long i = 0; i < n; i++) {
    __builtin_memset(a + i * m, 1, m * sizeof(int));
    a[i * m] = i;
  }
}

// CHECK-LABEL: Function: push_front
// CHECK: ReadAccess
// CHECK-NEXT: -> MemRef_a[-1 + i0 - i1] }
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: -> MemRef_a[i0 - i1] }
KERNEL void push_front(long n, int *a) {
  for (long i = 0; i < n; i++) {
    __builtin_memmove(a + 1, a, i * sizeof(int));
    a[0] = i;
  }
}

PLAIN int main(void) {
  int *a = ints(35);
  // RUNS: clear: new code
  CASE("clear") clear_rows(5, 7, a), SHOW(a, 35);
  // RUNS: move: new code
  CASE("move") push_front(35, a), SHOW(a, 35);
}
