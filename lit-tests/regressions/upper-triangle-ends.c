// A loop from the diagonal does not make rows longer, so an array may start right where the triangle's ends.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void upper(int n, int pitch, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * pitch + j] += a[i * n + k] * a[j * n + k];
}

KERNEL void with_diagonal(int n, int pitch, double *c, const double *a) {
  for (int i = 0; i < n; i++) {
    c[i * pitch + i] = 1;
    for (int j = i + 1; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * pitch + j] += a[i * n + k] * a[j * n + k];
  }
}

KERNEL void longer_rows(int n, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= n - i; j++)
      for (int k = 0; k < n; k++)
        c[i * (n + 1) + j] += a[i * n + k] * a[j * n + k];
}

PLAIN int main(void) {
  int n = 21;
  double *c = doubles(2 * n * (n + 1));
  // CHECK: adjacent: new code
  CASE("adjacent") upper(n, n, c, c + n * n), with_diagonal(n, n, c, c + n * n), SHOW(c, n * n);
  // CHECK: one cell shared: fallback
  CASE("one cell shared") upper(n, n, c, c + n * n - 1), SHOW(c, n * n);
  // CHECK: rows overlap: fallback
  CASE("rows overlap") upper(n, n - 2, c, c + n * n), SHOW(c, n * n);
  // CHECK: longer rows: new code
  CASE("longer rows") longer_rows(n, c, doubles(n * (n + 1))), SHOW(c, n * (n + 1));
}
