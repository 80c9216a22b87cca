// isl may split the loops inside a jammed one. Dependences that those loops kept in order must stay in order.
// Some hosts merge the two stores into one through a chosen pointer, so the loops go in as written.
// RUN: %compare-bare %s -march=native | FileCheck %s --implicit-check-not='not optimized'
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

PLAIN int main(void) {
  double *a = doubles(N * N), *b = doubles(N * N);
  // CHECK: split: new code
  CASE("split") EACH(n, 4, 13, 40, 69) halves(n, (void *)a, (void *)b), SHOW(a, N * N), SHOW(b, N * N);
}
