// Products that cannot be packed, and the fringes of those that can, run in strips of lanes.
// RUN: %compare %s -fcx-fortran-rules -ffp-contract=off --options='force;verify;vector-bits=256' | FileCheck %s
// RUN: %compare %s -fcx-fortran-rules -ffp-contract=off -march=native | FileCheck %s
// RUN: env POLLY_RS_OPTIONS=force %clang -O2 -fcx-limited-range -S -emit-llvm %s -o - -DKERNELS_ONLY \
// RUN:   --target=x86_64-linux-gnu -march=x86-64-v4 | FileCheck %s --check-prefix=SPACED
// REQUIRES: llvm22
#ifdef KERNELS_ONLY
#define KERNEL
#else
#include "harness.h"
#endif

typedef double _Complex Complex;
#define SYSTEM(T) int n, int m, T a[n][n], T x[n][m], T y[m][n]

// Each sum starts with the newest result, so no order of blocks keeps it. The parts of its results lie apart.
// SPACED: call void @llvm.masked.store.v8f64{{.*}}<i1 true, i1 false, i1 true, i1 false,
KERNEL void newest_first(SYSTEM(Complex)) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int i = n - 1; i >= 0; i--)
    for (int k = i + 1; k < n; k++)
      for (int j = 0; j < m; j++)
        x[i][j] -= a[i][k] * x[k][j];
}

// The source goes up each column, but its results wait for those below.
KERNEL void upward(SYSTEM(Complex)) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}packed operands{{.*}} ran an outer loop in vector lanes
  for (int j = 0; j < m; j++)
    for (int k = n - 1; k >= 0; k--)
      for (int i = 0; i < k; i++)
        y[j][i] -= y[j][k] * a[k][i];
}

KERNEL void real_columns(SYSTEM(double)) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}packed operands{{.*}} ran an outer loop in vector lanes
  for (int j = 0; j < m; j++)
    for (int k = 0; k < n; k++) {
      y[j][k] /= a[k][k];
      for (int i = k + 1; i < n; i++)
        y[j][i] -= y[j][k] * a[k][i];
    }
}

// The library's division returns a pair, which no vector holds.
Complex __divdc3(double, double, double, double) __attribute__((const));
KERNEL void divided(SYSTEM(Complex)) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: ran an outer loop in vector lanes
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i--) {
      Complex rest = y[j][i];
      for (int k = i + 1; k < n; k++)
        rest -= a[i][k] * y[j][k];
      y[j][i] = __divdc3(__real__ rest, __imag__ rest, __real__ a[i][i], __imag__ a[i][i]);
    }
}

#ifndef KERNELS_ONLY
HELPER void run(void kernel(int, int, void *, void *, void *), int parts, int n, int m) {
  double *a = doubles(parts * n * n), *x = doubles(parts * n * m), *y = doubles(parts * n * m);
  for (int i = 0; i < parts * n * n; i++)
    a[i] = i / parts % (n + 1) == 0 ? a[i] + 1000 : a[i] / 1000;
  kernel(n, m, a, x, y);
  SHOW(x, parts * n * m), SHOW(y, parts * n * m);
}

#define RUN(kernel, parts) CASE(#kernel) EACH(n, 2, 7, 48, 49, 101) EACH(m, 1, 7, 8, 33, 45) run((void *)kernel, parts, n, m);

PLAIN int main(void) {
  // CHECK-COUNT-4: : new code
  RUN(newest_first, 2) RUN(upward, 2) RUN(real_columns, 1) RUN(divided, 2)
}
#endif
