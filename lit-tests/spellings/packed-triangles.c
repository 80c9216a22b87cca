// Triangular matrices whose rows lie back to back.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

// Each row has `extra` more cells than it should.
KERNEL void lower(int n, int m, int extra, const double *a, double *c) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i + extra; j++)
      for (int k = 0; k < m; k++)
        c[i * (i + 1) / 2 + j] += a[i * m + k] * a[j * m + k];
}

KERNEL void below_the_diagonal(int n, int m, const double *a, double *c) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < m; k++)
        c[i * (i - 1) / 2 + j] += a[i * m + k] * a[j * m + k];
}

KERNEL void upper(unsigned long n, unsigned long m, const double *a, double *c) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (unsigned long i = 0; i < n; i++)
    for (unsigned long j = i; j < n; j++)
      for (unsigned long k = 0; k < m; k++)
        c[i * n - i * (i - 1) / 2 + j - i] += a[i * m + k] * a[j * m + k];
}

KERNEL void upper_by_factors(int n, int m, const double *a, double *c) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < m; k++)
        c[i * (2 * n - i - 1) / 2 + j] += a[i * m + k] * a[j * m + k];
}

KERNEL void factorize(long n, double *a) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: split a triangular recurrence
  for (long i = 0; i < n; i++)
    for (long j = 0; j < i; j++) {
      for (long k = 0; k < j; k++)
        a[i * (i + 1) / 2 + j] -= a[i * (i + 1) / 2 + k] * a[j * (j + 1) / 2 + k];
      a[i * (i + 1) / 2 + j] /= 1000 + a[j * (j + 1) / 2 + j];
    }
}

// The operand starts so many cells before the end of the triangle.
HELPER void run_lower(int n, int extra, int overlap) {
  int cells = n * (n + 1) / 2 + extra, all = cells + 9 * (n + extra);
  double *c = doubles(all);
  lower(n, 9, extra, c + cells - overlap, c), SHOW(c, all);
}

PLAIN int main(void) {
  // CHECK: triangles: new code
  CASE("triangles") EACH(n, 2, 7, 33, 130) {
    int cells = n * (n + 1) / 2;
    double *a = doubles(9 * n), *c = doubles(cells);
    run_lower(n, 0, 0);
    below_the_diagonal(n, 9, a, c), SHOW(c, cells);
    upper(n, 9, a, c), SHOW(c, cells);
    upper_by_factors(n, 9, a, c), SHOW(c, cells);
    factorize(n, c), SHOW(c, cells);
  }
  // CHECK: rows too long: fallback
  CASE("rows too long") run_lower(33, 1, 0);
  // CHECK: last cell shared: fallback
  CASE("last cell shared") run_lower(33, 0, 1);
}
