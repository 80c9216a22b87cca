// Loops over tiles must not run out to the largest value that a parameter may have.
// RUN: %compare %s --options='force;tile-sizes=4,4' | FileCheck %s
#include "harness.h"

KERNEL void from_both_ends(int n, short first, short end, double a[][64]) {
  for (short i = first; i < end; i++)
    for (int j = 1; j < n; j++) {
      a[i - first][j] = a[i - first][j - 1] / 2;
      a[n - (i - first)][j] = a[n - (i - first)][j + 1] + 1;
    }
}

PLAIN int main(void) {
  // CHECK: short: new code
  CASE("short") {
    double *a = doubles(64 * 64);
    alarm(20);
    for (int call = 0; call < 100; call++)
      from_both_ends(9, 100, 109, (void *)a);
    SHOW(a, 64 * 64);
  }
}
