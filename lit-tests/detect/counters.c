// Counters of each type, step and direction, in the IR that each level of optimization leaves.
// RUN: %compare-bare %s | FileCheck %s --implicit-check-not='not optimized'
// RUN: %compare %s -fno-unroll-loops | FileCheck %s --implicit-check-not='not optimized'
#include "harness.h"

KERNEL void narrow(unsigned n, int *a) {
  for (unsigned i = 0; i < n; i++)
    for (short j = 0; j <= 20; j += 5)
      a[j] += i;
}

KERNEL void downward(size_t n, int *a) {
  for (size_t i = n; i-- > 0;)
    for (size_t j = 0; j != i; j++)
      a[j] += a[i];
}

KERNEL void by_pointer(long n, int *a) {
  for (long i = 0; i < n; i++)
    for (int *at = a + i; at != a + n; at++)
      *at = *at * 3 % 101;
}

KERNEL void divided(int n, int *a) {
  for (int i = 0; i < n / 2; i++)
    for (int j = i % 3; j < n; j++)
      a[j / 4] ^= i + j;
}

PLAIN int main(void) {
  int *a = ints(21);
  // CHECK: narrow: new code
  CASE("narrow") narrow(5, a), SHOW(a, 21);
  // CHECK: downward: new code
  CASE("downward") downward(11, a), SHOW(a, 21);
  // CHECK: by pointer: new code
  CASE("by pointer") by_pointer(21, a), SHOW(a, 21);
  // CHECK: divided: new code
  CASE("divided") divided(21, a), SHOW(a, 21);
}
