// The alias check is exact to the byte, in both directions and across element sizes.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

KERNEL void widen(long n, int *to, char *from) {
  for (long i = 0; i < n; i++)
    to[i] = from[n - 1 - i];
}

KERNEL void rows(long n, long pitch, int *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * pitch + j] += j;
}

PLAIN int main(void) {
  int *a = ints(24);
  char *start = (char *)(a + 8);
  // CHECK: just before: new code
  CASE("just before") widen(4, a + 8, start - 4), SHOW(a, 24);
  // CHECK: first byte: fallback
  CASE("first byte") widen(4, a + 8, start - 3), SHOW(a, 24);
  // CHECK: last byte: fallback
  CASE("last byte") widen(4, a + 8, start + 15), SHOW(a, 24);
  // CHECK: just after: new code
  CASE("just after") widen(4, a + 8, start + 16), SHOW(a, 24);
  // CHECK: whole rows: new code
  CASE("whole rows") rows(4, 4, a), SHOW(a, 24);
  // CHECK: negative pitch: new code
  CASE("negative pitch") rows(4, -5, a + 20), SHOW(a, 24);
  // CHECK: short rows: fallback
  CASE("short rows") rows(4, 3, a), SHOW(a, 24);
  // CHECK: no pitch: fallback
  CASE("no pitch") rows(4, 0, a), SHOW(a, 24);
}
