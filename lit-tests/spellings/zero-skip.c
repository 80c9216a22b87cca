// A test for zero round a loop is dropped once a scan has found no zero.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void product(long n, float alpha, float *c, float *a, float *b) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++) {
      float t = alpha * a[i * n + k];
      if (t != 0)
        for (long j = 0; j < n; j++)
          c[i * n + j] += t * b[k * n + j];
    }
}

// Only the triangle is scanned.
KERNEL void triangle(long n, float *c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < i; k++) {
      if (a[i * n + k] == 0)
        continue;
      for (long j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// The bound may be loaded only if some number is not zero.
KERNEL void guarded_bound(long n, int *m, float *c, float *x) {
  for (long i = 0; i < n; i++)
    if (x[i] != 0)
      for (long j = 0; j < *m; j++)
        c[j * n + i] += x[i];
}

KERNEL void in_rows(long n, float **c, float **a, float **b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++) {
      float t = a[i][k];
      if (t != 0)
        for (long j = 0; j < n; j++)
          c[i][j] += t * b[k][j];
    }
}

// CHECK: :[[@LINE+4]]:{{.*}} a branch tests data that the loop also writes
KERNEL void solve(long n, float *b, float *a) {
  for (long j = 0; j < n; j++)
    for (long k = 0; k < n; k++)
      if (b[j * n + k] != 0)
        for (long i = k + 1; i < n; i++)
          b[j * n + i] -= b[j * n + k] * a[k * n + i];
}

enum { N = 19 };

PLAIN float *without_zeros(void) {
  float *a = floats(N * N);
  for (int i = 0; i < N * N; i++)
    a[i] += 1;
  return a;
}

PLAIN float **rows_of(float *cells) {
  float **rows = guarded(N * sizeof *rows);
  for (int i = 0; i < N; i++)
    rows[i] = cells + (N - 1 - i) * N;
  return rows;
}

PLAIN int main(void) {
  float *a = without_zeros(), *b = floats(N * N), *c = floats(N * N);
  // A product that should have been skipped would now be a NaN.
  for (int k = 0; k < N; k++)
    b[k * N + 3] = __builtin_inff();
  // CHECK: no zero: new code
  CASE("no zero") EACH(n, 1, 2, N) product(n, 2, c, a, b), SHOW(c, N * N);
  // CHECK: first: fallback
  CASE("first") a[0] = 0, product(N, 2, c, a, b), SHOW(c, N * N);
  // CHECK: last: fallback
  CASE("last") a[N * N - 1] = -0.f, product(N, 2, c, a, b), SHOW(c, N * N);
  // CHECK: underflow: fallback
  CASE("underflow") a[40] = 1e-30f, product(N, 1e-30f, c, a, b), SHOW(c, N * N);
  // CHECK: all zero: fallback
  CASE("all zero") product(N, 0, forbidden(), a, forbidden());
  // CHECK: written through another name: fallback
  CASE("written through another name") product(N, 1e-3f, a, a, without_zeros()), SHOW(a, N * N);

  // CHECK: zeros outside the triangle: new code
  CASE("zeros outside the triangle") a[0] = a[1] = a[N * N - 1] = 0, triangle(N, c, a, b), SHOW(c, N * N);
  // CHECK: zero in a corner: fallback
  CASE("zero in a corner") a[N * N - 2] = 0, triangle(N, c, a, b), SHOW(c, N * N);

  int m = N;
  // CHECK: bound: new code
  CASE("bound") guarded_bound(N, &m, c, a), SHOW(c, N * N);
  // CHECK: no bound: fallback
  CASE("no bound") guarded_bound(N, forbidden(), c, guarded(N * sizeof *a)), SHOW(c, N * N);

  // CHECK: rows: new code
  CASE("rows") in_rows(N, rows_of(c), rows_of(a), rows_of(b)), SHOW(c, N * N);
  // CHECK: zero in a row: fallback
  CASE("zero in a row") a[N - 1] = 0, in_rows(N, rows_of(c), rows_of(a), rows_of(b)), SHOW(c, N * N);
  CASE("solve") solve(4, c, a), SHOW(c, N * N);
}
