// The PHIs of a block take their values at once, so they may feed each other.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL int rotate(long n, int *to, int *from) {
  int first = 1, second = 2, third = 3;
  for (long i = 0; i < n; i++) {
    int old = first;
    first = second, second = third, third = old;
    to[i] = first * from[i];
  }
  return first * 100 + second * 10 + third;
}

PLAIN int main(void) {
  int *a = ints(8), *b = ints(8);
  // CHECK: apart: new code
  // CHECK-NEXT: 312
  CASE("apart") printf("%d\n", rotate(8, a, b)), SHOW(a, 8);
  // CHECK: overlapping: fallback
  // CHECK-NEXT: 231
  CASE("overlapping") printf("%d\n", rotate(7, a + 1, a)), SHOW(a, 8);
}
