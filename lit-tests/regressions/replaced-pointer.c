// A load through a pointer is not invariant if the nest may replace that pointer.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

// CHECK: remark: {{.*}}optimized:
KERNEL void through_an_alias(long n, int **source, int **slots, int *next, int *restrict out) {
  for (long i = 0; i < n; i++) {
    out[i] = **source;
    slots[i] = next;
  }
}

KERNEL void swapped_buffers(long steps, long n, int **buffers) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n; i++)
      buffers[1][i] = buffers[0][i] + buffers[0][i - 1];
    int *old = buffers[0];
    buffers[0] = buffers[1], buffers[1] = old;
  }
}

PLAIN int main(void) {
  int first = 4, second = 9, out[5], *slots[6] = {[2] = &first, [5] = &first};
  // CHECK: kept: new code
  // CHECK-NEXT: 4 4
  CASE("kept") through_an_alias(5, slots + 5, slots, &second, out), printf("%d %d\n", out[2], out[3]);
  // CHECK: replaced: fallback
  // CHECK-NEXT: 4 9
  CASE("replaced") through_an_alias(5, slots + 2, slots, &second, out), printf("%d %d\n", out[2], out[3]);
  int *buffers[] = {ints(20), ints(20)};
  // CHECK: swapped: new code
  CASE("swapped") swapped_buffers(3, 20, buffers), SHOW(buffers[0], 20), SHOW(buffers[1], 20);
}
