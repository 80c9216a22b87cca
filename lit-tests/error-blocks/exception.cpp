// A throw leaves the loop for good, with the stores so far done.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void fill(long n, long m, long size, int *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      if (i * 8 + j >= size)
        throw 5;
      a[i * 8 + j] += j;
    }
}

PLAIN int main() {
  int *a = ints(22);
  // CHECK: fits: new code
  CASE("fits") fill(3, 6, 22, a), SHOW(a, 22);
  // CHECK: throws: fallback
  // CHECK-NEXT: caught 5
  CASE("throws") try { fill(3, 7, 22, a); } catch (int code) {
    printf("caught %d\n", code), SHOW(a, 22);
  }
}
