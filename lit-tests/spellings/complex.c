// The call that mends a NaN in a complex product is not reached while the factors are finite.
// RUN: %compare %s | FileCheck %s --implicit-check-not='array data'
#include "harness.h"

typedef double _Complex Complex;

KERNEL void product(long n, Complex *c, Complex *a, Complex *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// One factor is itself a product.
KERNEL void scaled(long n, Complex alpha, Complex *c, Complex *a, Complex *b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++) {
      Complex t = alpha * a[i * n + k];
      for (long j = 0; j < n; j++)
        c[i * n + j] += t * b[k * n + j];
    }
}

// The scan visits each sample once.
KERNEL void filter(long n, long taps, Complex *c, Complex *a, Complex *b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < taps; k++)
      c[i] += a[i + taps - 1 - k] * b[k];
}

enum { N = 9, CELLS = 2 * N * N };

// Any NaN equals any NaN.
PLAIN void show(double *c) {
  for (int i = 0; i < CELLS; i++)
    c[i] = c[i] == c[i] ? c[i] : -1;
  SHOW(c, CELLS);
}

PLAIN int main(void) {
  double *a = doubles(CELLS), *b = doubles(CELLS), *c = doubles(CELLS), infinity = __builtin_inf();
  Complex *x = (Complex *)a, *y = (Complex *)b, *z = (Complex *)c;
  // CHECK: finite: new code
  CASE("finite") EACH(n, 1, N) product(n, z, x, y), show(c);
  // CHECK: overflows: new code
  CASE("overflows") a[0] = a[1] = b[0] = b[1] = 1e300, b[2] = -1e300, product(N, z, x, y), show(c);
  // CHECK: mended: fallback
  CASE("mended") b[CELLS - 2] = infinity, b[CELLS - 1] = __builtin_nan(""), product(N, z, x, y), show(c);
  // CHECK: filter: new code
  CASE("filter") EACH(n, 1, 40) EACH(taps, 1, 7) {
    filter(n, taps, z, (Complex *)doubles(2 * (n + taps - 1)), y), show(c);
  }
  // CHECK-COUNT-4: sample: fallback
  EACH(at, 0, 6, 7, 45) CASE("infinite sample") a[2 * at] = a[2 * at + 1] = infinity, filter(40, 7, z, x, y), show(c);
  // CHECK: scaled: new code
  CASE("scaled") scaled(N, y[3], z, x, y), show(c);
  // CHECK: scaled to infinity: fallback
  CASE("scaled to infinity") a[20] = a[21] = 1e300, scaled(N, 1e300, z, x, y), show(c);
}
