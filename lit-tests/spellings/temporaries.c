// Arrays that come from malloc within a nest.
// RUN: %compare %s | FileCheck %s
// RUN: env POLLY_RS_OPTIONS=no-heap %clang -O2 -Rpass=polly-rs -c -o %t.o %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-HEAP --implicit-check-not='time steps'
// Without a heap, only the nests between the calls are taken.
// NO-HEAP: optimized
#include "harness.h"

#define ALLOCATE __builtin_malloc
#define FREE __builtin_free

KERNEL void smooth(long steps, long n, double *u) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
  for (long t = 0; t < steps; t++) {
    double *next = ALLOCATE(8 * n * n);
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        next[i * n + j] = 0.25 * (u[i * (n + 2) + j + 1] + u[(i + 2) * (n + 2) + j + 1] + u[(i + 1) * (n + 2) + j]);
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        u[(i + 1) * (n + 2) + j + 1] = next[i * n + j];
    FREE(next);
  }
}

// Its size changes, it is used from the middle, and one cell of it is read in every iteration.
KERNEL void shrinking(long n, long skipped, double *a) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized
  for (long k = 0; k < n; k++) {
    double *row = ALLOCATE(8 * (n - k + skipped));
    for (long j = k; j < n; j++)
      row[j - k + skipped] = a[k * n + j] * 0.01;
    for (long j = k; j < n; j++)
      for (long i = k; i < n; i++)
        a[i * n + j] -= row[j - k + skipped] * row[skipped];
    FREE(row);
  }
}

// Its rows overlap if the pitch is short.
KERNEL void pitched(long n, long pitch, double *a) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized
  for (long t = 0; t < n; t++) {
    double *copy = ALLOCATE(8 * n * (n + pitch));
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++)
        copy[i * pitch + j] = a[i * n + j] + t;
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        a[i * n + j] = copy[i * pitch + j] * 0.5;
    FREE(copy);
  }
}

// The promise holds because each iteration has a row of its own.
KERNEL void promised(long n, long skipped, double *a) {
  // CHECK-DAG: :[[#@LINE+2]]:{{.*}} optimized
#pragma clang loop vectorize(assume_safety)
  for (long i = 0; i < n; i++) {
    double *row = ALLOCATE(8 * (n + skipped));
    for (long j = 0; j < n; j++)
      row[j + skipped] = a[j * n + i];
    for (long j = 0; j < n; j++)
      a[j * n + i] = row[n - 1 - j + skipped] + j;
    FREE(row);
  }
}

#define FILL(row) for (long j = 0; j < n; j++) row[j] = a[j * n + i];

// CHECK-DAG: :[[#@LINE+2]]:{{.*}} memory is allocated or freed inside the loop
KERNEL void kept(long n, double *a, double **rows) {
  for (long i = 0; i < n; i++) { double *row = ALLOCATE(8 * n); FILL(row) rows[i] = row; }
}

// CHECK-DAG: :[[#@LINE+2]]:{{.*}} memory is allocated or freed inside the loop
KERNEL double *last(long n, double *a, double *row) {
  for (long i = 0; i < n; i++) { row = ALLOCATE(8 * n); FILL(row) }
  return row;
}

// CHECK-DAG: :[[#@LINE+2]]:{{.*}} memory is allocated or freed inside the loop
KERNEL void gathered(long n, double *a, unsigned char *at) {
  for (long i = 0; i < n; i++) { double *row = ALLOCATE(8 * n); FILL(row) a[i] = row[at[i] * at[i]]; FREE(row); }
}

PLAIN int main(void) {
  // CHECK: temporaries: new code
  CASE("temporaries") EACH(n, 2, 7, 33, 130) {
    int cells = (n + 2) * (n + 2);
    double *a = doubles(cells);
    smooth(70, n, a), SHOW(a, cells);
    shrinking(n, 0, a), shrinking(n, 1003, a), SHOW(a, cells);
    pitched(n, n + 1, a), SHOW(a, cells);
    promised(n, 3, a), SHOW(a, cells);
  }
  // CHECK: short pitch: fallback
  CASE("short pitch") {
    double *a = doubles(81);
    pitched(9, 8, a), SHOW(a, 81);
  }
}
