// isl may split or drop the loops inside a jammed one. Dependences that those loops kept in order
// must stay in order.
// RUN: %compare %s -march=native | FileCheck %s
#include "harness.h"

enum { N = 70 };

// The inner loop becomes one loop for each branch.
KERNEL void halves(long n, double (*restrict low)[N], double (*restrict high)[N]) {
  for (long row = 3; row < n; row++)
    for (long column = 3; column < n; column++)
      if (column >= row)
        high[row][column] = high[row][column - 1] / 4 + low[row - 1][column - 3];
      else
        low[row][column] = low[row][column - 1] / 2 + high[row - 3][column - 1];
}

// One of the inner loops has a single iteration, and goes.
KERNEL void mirrored(long n, double (*restrict from)[N], double (*restrict to)[N]) {
  for (long column = 0; column + 1 < n; column++)
    for (long row = 0; row < n; row++) {
      to[n - 1 - row][column] = from[row][column];
      to[row][column] = to[row][column + 1] + 3;
    }
}

PLAIN int main(void) {
  double *a = doubles(N * N), *b = doubles(N * N);
  // CHECK: split: new code
  CASE("split") EACH(n, 4, 13, 40, 69) halves(n, (void *)a, (void *)b), SHOW(a, N * N), SHOW(b, N * N);
  // CHECK: dropped: new code
  CASE("dropped") EACH(n, 2, 9, 33, 69) mirrored(n, (void *)a, (void *)b), SHOW(b, N * N);
}
