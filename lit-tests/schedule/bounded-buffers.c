// A sum for each pair of points gets no buffer of all pairs, and the nest still gains.
// RUN: %compare %s --options= | FileCheck %s --implicit-check-not='packed operands'
#include "harness.h"

KERNEL void nearest(long n, long m, long d, const double *x, const double *y, double *best) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}interleaved dependence chains
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      double sum = 0;
      for (long k = 0; k < d; k++)
        sum += x[i * d + k] * y[j * d + k];
      best[i] += sum * sum;
    }
}

PLAIN int main(void) {
  double *x = doubles(40 * 100), *y = doubles(37 * 100), *best = doubles(40);
  // CHECK: long sums: new code
  CASE("long sums") nearest(40, 37, 100, x, y, best), SHOW(best, 40);
  // CHECK: short sums: fallback
  CASE("short sums") nearest(40, 37, 2, x, y, best), SHOW(best, 40);
}
