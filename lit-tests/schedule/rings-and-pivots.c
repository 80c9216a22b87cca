// Tiles in time on a grid whose ends meet or that has a source, and blocks of pivots.
// RUN: %compare %s --options='force;l1-cache=512;l2-cache=2048' | FileCheck %s
#include "harness.h"

KERNEL void ring(int steps, int n, double *now, double *next) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    now[0] = now[n - 2], now[n - 1] = now[1];
    for (int i = 1; i < n - 1; i++)
      next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
    double *old = now;
    now = next, next = old;
  }
}

KERNEL void with_source(int steps, int n, int place, double *now, double *next) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    now[place] += 1;
    for (int i = 1; i < n - 1; i++)
      next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
      now[i] = next[i] * 0.9;
  }
}

KERNEL void paths(int n, int d[n][n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: took each row through several pivots
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
}

PLAIN int main(void) {
  // CHECK: ring: new code
  CASE("ring") EACH(steps, 1, 2, 131) EACH(n, 5, 6, 301) {
    double *now = doubles(n), *next = doubles(n);
    ring(steps, n, now, next), SHOW(now, n), SHOW(next, n);
  }
  // CHECK: source: new code
  CASE("source") EACH(steps, 1, 131) EACH(place, 0, 77, 300, 500) {
    double *now = doubles(501), *next = doubles(301);
    with_source(steps, 301, place, now, next), SHOW(now, 501), SHOW(next, 301);
  }
  // A negative loop makes the pivot row change in its own step.
  // CHECK: paths: new code
  CASE("paths") EACH(n, 1, 15, 17, 50) EACH(negative, 0, 1) {
    int *d = ints(n * n);
    d[n * n - 1] -= 101 * negative;
    paths(n, (void *)d), SHOW(d, n * n);
  }
}
