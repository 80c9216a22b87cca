// The subscript of a hoisted load must not wrap wherever one of its copies runs.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void fill(long n, long first, signed char k, int *restrict a, int *restrict b, int *restrict c) {
  int *at = a + (signed char)(k + 1);
  for (long i = 0; i < n; i++) {
    if (i < first)
      for (long j = 0; j < *at; j++)
        b[j] += 1;
    a[-i] = 3;
    for (long j = 0; j < *at; j++)
      c[j] += 1;
  }
}

PLAIN int main(void) {
  // CHECK: wraps: fallback
  CASE("wraps") {
    int *a = ints(400), *b = ints(128), *c = ints(128);
    a[200 - 128] = 9;
    fill(150, 0, 127, a + 200, b, c), SHOW(c, 128);
  }
}
