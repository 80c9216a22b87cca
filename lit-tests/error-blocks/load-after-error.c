// A load after an error block is hoisted only for the runs that pass the block by: the call
// is what makes the pointer valid.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

PLAIN void set_up(int *ready, int **cell) { *ready = 1, *cell = ints(1); }

// CHECK-LABEL: Function: lazy
// CHECK: -> MemRef_ready[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 }
// CHECK: -> MemRef_cell[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 and (p_1 > 0 or p_1 < 0) }
// CHECK: Invalid Context:
// CHECK-NEXT: { : p_1 = 0 and n > 0 }
KERNEL void lazy(long n, int *ready, int **cell, int *out) {
  for (long i = 0; i < n; i++) {
    if (!*ready)
      set_up(ready, cell);
    out[i] = **cell;
  }
}

PLAIN int main(void) {
  int *out = ints(5), *cell = 0, ready = 0;
  // RUNS: first use: fallback
  CASE("first use") lazy(5, &ready, &cell, out), SHOW(out, 5);
  // RUNS: later use: new code
  CASE("later use") set_up(&ready, &cell), lazy(5, &ready, &cell, out), SHOW(out, 5);
  // RUNS: no use: new code
  CASE("no use") lazy(0, 0, 0, 0);
}
