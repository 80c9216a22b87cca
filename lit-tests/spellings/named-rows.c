// LLVM hands a row's pointer on from one iteration to the next. It is still that row of the table.
// RUN: %compare %s | FileCheck %s --implicit-check-not='a pointer is chosen'
#include "harness.h"

KERNEL void relax(long n, long steps, double **g) {
  for (long t = 0; t < steps; t++)
    for (long i = 1; i < n - 1; i++) {
      double *own = g[i], *above = g[i - 1], *below = g[i + 1];
      for (long j = 1; j < n - 1; j++)
        own[j] = (above[j] + below[j] + own[j - 1] + own[j + 1]) / 4;
    }
}

KERNEL void by_hand(long n, double **g) {
  double *above = g[0];
  for (long i = 1; i < n; i++) {
    double *own = g[i];
    for (long j = 0; j < n; j++)
      own[j] += above[j];
    above = own;
  }
}

// CHECK: :[[@LINE+7]]:{{.*}} a pointer is chosen
// The first pointer is no longer what the table holds.
KERNEL void stale(long n, double **g, double **slot, double *other) {
  double *above = g[0];
  *slot = other;
  for (long i = 1; i < n; i++) {
    for (long j = 0; j < n; j++)
      g[i][j] += above[j];
    above = g[i];
  }
}

PLAIN int main(void) {
  double *cells = doubles(21 * 20), **g = guarded(20 * sizeof *g);
  for (int i = 0; i < 20; i++)
    g[i] = cells + i * 7 % 20 * 20;
  // CHECK: relax: new code
  CASE("relax") EACH(n, 3, 4, 20) relax(n, 3, g), SHOW(cells, 400);
  // CHECK: by hand: new code
  CASE("by hand") EACH(n, 2, 20) by_hand(n, g), SHOW(cells, 400);
  // CHECK: first row twice: fallback
  CASE("first row twice") g[0] = g[5], by_hand(20, g), SHOW(cells, 400);
  CASE("stale") stale(20, g, g, cells + 400), SHOW(cells, 400);
}
