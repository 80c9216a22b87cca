// The edges of an asm goto or a computed goto may lead into a nest, or to the block after it.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

#define NEST                                                                                       \
  for (long j = 0; j < n; j++)                                                                     \
    for (long i = 1; i < n; i++)                                                                   \
  a[i * n + j] += a[(i - 1) * n + j]

// CHECK-COUNT-3: optimized: interchanged
KERNEL void asm_before(long n, int skip, int *a) {
  asm goto("" :::: nest);
  a[0] = skip;
nest:
  NEST;
}

KERNEL void asm_around(long n, int skip, int *a) {
  asm goto("" :::: done);
  NEST;
done:
  a[0] = skip;
}

KERNEL void computed(long n, int skip, int *a) {
  static void *const targets[] = {&&before, &&nest, &&done};
  goto *targets[skip];
before:
  a[1] = 5;
nest:
  NEST;
done:
  a[0]++;
}

PLAIN int main(void) {
  int *a = ints(81);
  // CHECK: before: new code
  CASE("before") asm_before(9, 1, a), SHOW(a, 81);
  // CHECK: around: new code
  CASE("around") asm_around(9, 1, a), SHOW(a, 81);
  // CHECK: computed: new code
  CASE("computed") EACH(skip, 0, 1, 2) computed(9, skip, a), SHOW(a, 81);
}
