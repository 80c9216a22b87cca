// A test that lets a factor of one skip a loop is taken to come out alike in all iterations.
// RUN: %compare %s | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

// Flags pick among three factors, which meet in one PHI.
// CHECK: optimized: split a triangular recurrence
KERNEL void scale_rows(long n, int has_diagonal, int is_mirrored, double *b, double *a) {
  for (long k = 0; k < n; k++) {
    for (long j = 0; j < k; j++)
      for (long i = 0; i < n; i++)
        b[j * n + i] += a[j * n + k] * b[k * n + i];
    double factor = 1;
    if (!has_diagonal)
      goto picked;
    if (is_mirrored) {
      factor = a[n * n - 1 - k] - a[k];
      goto picked;
    }
    factor = a[k * n + k] * 2;
  picked:
    if (factor != 1)
      for (long i = 0; i < n; i++)
        b[k * n + i] *= factor;
  }
}

enum { N = 19 };

PLAIN int main(void) {
  double *a = doubles(N * N), *b = doubles(N * N);
  for (int i = 0; i < N * N; i++)
    a[i] = i * 1e-3;
  // CHECK: always one: new code
  CASE("always one") EACH(n, 1, N) scale_rows(n, 0, 0, b, a), SHOW(b, N * N);
  // CHECK: never one: new code
  CASE("never one") EACH(flag, 0, 1) scale_rows(N, 1, flag, b, a), SHOW(b, N * N);
  // CHECK: one in the other way: new code
  CASE("one in the other way") a[5 * N + 5] = 0.5, scale_rows(N, 1, 1, b, a), SHOW(b, N * N);
  // CHECK: once one: fallback
  CASE("once one") a[5 * N + 5] = 0.5, scale_rows(N, 1, 0, b, a), SHOW(b, N * N);
}
