// Buffers that trade places in each step are one array to the model, so the loop over the steps is in the nest.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

#define SWAP(a, b) do { __typeof__(a) old = a; a = b, b = old; } while (0)
#define SWEEP(n) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define MEAN(a) (0.25f * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]))

// The pointer that holds the result leaves the nest.
KERNEL void *two(int steps, int n, float (*a)[n], float (*b)[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    SWEEP(n) b[i][j] = MEAN(a);
    SWAP(a, b);
  }
  return a;
}

KERNEL void three(int steps, int n, float (*before)[n], float (*now)[n], float (*next)[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    SWEEP(n) next[i][j] = MEAN(now) - 0.5f * before[i][j];
    SWAP(before, now);
    SWAP(now, next);
  }
}

KERNEL void tables(int steps, int n, float **a, float **b) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    SWEEP(n) b[i][j] = MEAN(a);
    for (int j = 1; j < n - 1; j++)
      b[0][j] = b[1][j];
    SWAP(a, b);
  }
}

KERNEL void halves(int steps, int n, float (*both)[n]) {
  float(*a)[n] = both + n, (*b)[n] = both;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    SWAP(a, b);
    SWEEP(n) b[i][j] = MEAN(a);
  }
}

KERNEL void picked(int steps, int n, float (*even)[n], float (*odd)[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 1; t <= steps; t++) {
    float(*a)[n] = t % 2 ? odd : even, (*b)[n] = t % 2 ? even : odd;
    SWEEP(n) b[i][j] = MEAN(a);
  }
}

KERNEL void flipped(int steps, int n, float a[2][n][n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0, now = 0; t < steps; t++, now = 1 - now)
    SWEEP(n) a[1 - now][i][j] = MEAN(a[now]);
}

KERNEL void listed(int steps, int n, float (*a[2])[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++)
    SWEEP(n) a[(t + 1) & 1][i][j] = MEAN(a[t & 1]);
}

// One of the buffers also goes by its own name.
KERNEL void named(int steps, int n, float (*first)[n], float (*b)[n]) {
  float(*a)[n] = first;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (int t = 0; t < steps; t++) {
    SWEEP(n) b[i][j] = MEAN(a) + 0.125f * first[i][j];
    SWAP(a, b);
  }
}

// The second buffer takes the place of the first for good, which is no cycle.
KERNEL void replaced(int steps, int n, float (*a)[n], float (*b)[n], float (*c)[n]) {
  for (int t = 0; t < steps; t++) {
    SWEEP(n) b[i][j] = MEAN(a);
    a = b;
    SWAP(b, c);
  }
}

HELPER float **rows_of(float *cells, int n) {
  float **rows = guarded(n * sizeof *rows);
  for (int i = 0; i < n; i++)
    rows[i] = cells + (n - 1 - i) * n;
  return rows;
}

#define RUN(call)                                                                                  \
  EACH(steps, 0, 1, 2, 3, 67) EACH(n, 3, 4, 19, 83) {                                              \
    float *cells = floats(2 * n * n), *other = floats(n * n), *third = floats(n * n);              \
    void *a = cells, *b = other, *c = third, *pair[2] = {a, b};                                    \
    call, SHOW(cells, 2 * n * n), SHOW(other, n * n), SHOW(third, n * n);                          \
  }

PLAIN int main(void) {
  // CHECK: two: new code
  CASE("two") RUN(printf("%d\n", two(steps, n, a, b) == a));
  // CHECK: three: new code
  CASE("three") RUN(three(steps, n, a, b, c));
  // CHECK: tables: new code
  CASE("tables") RUN(tables(steps, n, rows_of(a, n), rows_of(b, n)));
  // CHECK: halves: new code
  CASE("halves") RUN(halves(steps, n, a));
  // CHECK: picked: new code
  CASE("picked") RUN(picked(steps, n, a, b));
  // CHECK: flipped: new code
  CASE("flipped") RUN(flipped(steps, n, a));
  // CHECK: listed: new code
  CASE("listed") RUN(listed(steps, n, (void *)pair));
  // CHECK: named: new code
  CASE("named") RUN(named(steps, n, a, b));
  CASE("replaced") RUN(replaced(steps, n, a, b, c));
  // CHECK: same: fallback
  CASE("same") RUN(two(steps, n, a, a));
  // CHECK: overlapping: fallback
  CASE("overlapping") RUN(three(steps, n, a, b, (void *)(cells + n)));
  // CHECK: shared rows: fallback
  CASE("shared rows") RUN(tables(steps, n, rows_of(a, n), rows_of(cells + n, n)));
  // One step only reads the first buffer, and writes neither the edges of the second nor its first row.
  // CHECK: one step: new code
  CASE("one step") {
    float *a = floats(81), *b = floats(9 * 7 - 1);
    two(1, 9, (void *)a, (void *)(b - 9)), SHOW(b, 9 * 7 - 1);
  }
}
