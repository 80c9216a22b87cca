// Two copies of a loop each leave an address behind, and one store after them uses it.
// RUN: %compare %s --options='force;verify' | FileCheck %s
// RUN: %to-ssa %s -DKERNELS_ONLY | %model | FileCheck %s --check-prefix=MODEL --implicit-check-not=MayWrite
#ifdef KERNELS_ONLY
#define KERNEL
#else
#include "harness.h"
#endif

#define DOWN_TO(end, start)                                                                        \
  for (long i = n - 1;; i--) {                                                                     \
    cell = &b[j][i], sum = start;                                                                  \
    if (i <= end)                                                                                  \
      break;                                                                                       \
    for (long k = 0; k < i; k++)                                                                   \
      sum += a[i][k] * b[j][k];                                                                    \
    *cell = sum;                                                                                   \
  }

// MODEL: MustWriteAccess
// MODEL: -> MemRef_b[i0, 0] };
KERNEL void same_end(long n, long m, int is_unit, double a[restrict n][n], double b[restrict m][n]) {
  for (long j = 0; j < m; j++) {
    double *cell, sum;
    if (is_unit)
      DOWN_TO(0, *cell)
    else
      DOWN_TO(0, *cell * a[i][i])
    *cell = 3 * sum;
  }
}

#ifndef KERNELS_ONLY
KERNEL void other_ends(long n, long m, int is_unit, double a[restrict n][n], double b[restrict m][n]) {
  for (long j = 0; j < m; j++) {
    double *cell, sum;
    if (is_unit)
      DOWN_TO(0, *cell)
    else
      DOWN_TO(1, *cell * a[i][i])
    *cell = 3 * sum;
  }
}

#define RUN(kernel)                                                                                \
  CASE(#kernel) EACH(n, 2, 3, 20) EACH(m, 1, 19) EACH(is_unit, 0, 1) {                             \
    double *b = doubles(m * n);                                                                    \
    kernel(n, m, is_unit, (void *)doubles(n * n), (void *)b), SHOW(b, m * n);                      \
  }

PLAIN int main(void) {
  // CHECK-COUNT-2: : new code
  RUN(same_end) RUN(other_ends)
}
#endif
