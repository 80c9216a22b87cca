// Bounds, the pitch and the base pointer all come from memory.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefixes=RUNS,BARE
// RUN: %compare %s -fno-strict-aliasing | FileCheck %s --check-prefix=RUNS
#include "harness.h"

struct grid {
  int rows, cols, *data;
};

// CHECK-LABEL: Function: halve
// CHECK: -> MemRef_s[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : }
// CHECK: -> MemRef_s[1] }
// CHECK-NEXT: Execution Context: {{.*}} { : p_0 > 0 }
// CHECK: -> MemRef_s[o0] : 2 <= o0 <= 3 }
// CHECK-NEXT: Execution Context: {{.*}} { : p_0 > 0 and p_1 > 0 }
// CHECK: i32 MemRef0[*][p_1];
// CHECK: { Stmt_for_body3[i0, i1] : 0 <= i0 < p_0 and 0 <= i1 < p_1 }
KERNEL void halve(struct grid *s) {
  for (int i = 0; i < s->rows; i++)
    for (int j = 0; j < s->cols; j++)
      s->data[i * s->cols + j] /= 2;
}

PLAIN int main(void) {
  struct grid grid = {3, 5, ints(15)};
  // RUNS: ordinary: new code
  CASE("ordinary") halve(&grid), SHOW(grid.data, 15);
  // At -O2, the test for no rows comes before the region.
  // BARE: only the rows are mapped: new code
  CASE("only the rows are mapped") halve(guarded(sizeof(int)));
  // RUNS: its own bounds: fallback
  CASE("its own bounds") grid = (struct grid){1, 2, &grid.rows}, halve(&grid), SHOW(&grid.rows, 2);
}
