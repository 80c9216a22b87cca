// A promise lifts only its own checks. All of them are true here.
// RUN: %compare %s --options='force;ignore-aliasing;ignore-inbounds;ignore-integer-wrapping' | FileCheck %s
#include "harness.h"

// The model assumes that a wide mask cuts nothing off.
KERNEL void masked(long first, long n, long *a) {
  for (long i = first; i < first + n; i++)
    a[i & 0xffffffffff] += i;
}

// The model takes an unsigned parameter for a signed one.
KERNEL void large(unsigned n, long m, long *a) {
  for (long i = 0; i < m; i++)
    if (i < n)
      a[i] += 1;
}

// One array of the source is two in the model.
KERNEL void first_row(long n, long **g) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < n; j++)
      g[i][j] += g[0][j - 1];
}

// Neither stride is a row of the other.
KERNEL void windows(long n, long down, long across, long *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * down + j * across] = a[i * down + j * across] * 3 + i;
}

PLAIN int main(void) {
  long *a = longs(99), *g[] = {a, a + 9, a + 18};
  // CHECK: nothing cut: new code
  CASE("nothing cut") masked(0, 9, a), SHOW(a, 99);
  // CHECK: cut: fallback
  CASE("cut") masked(1L << 40, 9, a), SHOW(a, 99);
  // CHECK: large: fallback
  CASE("large") large(3000000000u, 9, a), SHOW(a, 99);
  // CHECK: first row: fallback
  CASE("first row") first_row(3, g), SHOW(a, 99);
  // CHECK: windows apart: new code
  CASE("windows apart") windows(9, 9, 1, a), SHOW(a, 99);
  // CHECK: windows that overlap: fallback
  CASE("windows that overlap") windows(9, 2, 1, a), SHOW(a, 99);
}
