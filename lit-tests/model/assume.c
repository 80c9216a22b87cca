// An assumption about some bits of a bound says nothing about the rest.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

KERNEL void count(long n, int *a) {
  __builtin_assume((short)n < 10);
  for (long i = 0; i < n; i++) {
    __builtin_assume(a[i] >= 0);
    a[i]++;
  }
}

PLAIN int main(void) {
  // CHECK: large: new code
  CASE("large") {
    int *a = ints(65539);
    count(65539, a), SHOW(a, 65539);
  }
}
