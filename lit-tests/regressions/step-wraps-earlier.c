// A sum of steps that look equal is no counter if an earlier step, whose result is not used, wraps.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void own_steps(long n, long first, long start, int *a) {
  long x = 0;
  for (long i = 0; i < n; i++) {
    if (i >= first)
      for (long j = 0; j < 8; j++)
        a[8 * i + j] += x >> (8 * j);
    unsigned u = start + i;
    x += (long)(u + 7) - (long)u;
  }
}

KERNEL void inner_steps(long n, long m, long start, int *a) {
  long x = 0;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < m; j++) {
      unsigned u = start + j;
      x += (long)(u + 7) - (long)u;
    }
    a[i] += x >> 16;
  }
}

PLAIN int main(void) {
  int *a = ints(400);
  // CHECK: own: new code
  CASE("own") own_steps(40, 20, -16, a), SHOW(a, 400);
  // CHECK: inner: new code
  CASE("inner") inner_steps(40, 30, -16, a), SHOW(a, 400);
}
