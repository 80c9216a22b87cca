// A function of the C library that only sets errno may be called, and errno ends as it would have.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"
#include <errno.h>
#include <math.h>

KERNEL void roots(long n, double *a) {
  for (long i = 0; i < n; i++)
    a[i] = sqrt(a[i]);
}

PLAIN int main(void) {
  double *a = doubles(9);
  // CHECK: positive: new code
  // CHECK-NEXT: EDOM: 0
  CASE("positive") errno = 0, roots(9, a), printf("EDOM: %d\n", errno == EDOM), SHOW(a, 9);
  a[3] = -1;
  // CHECK: negative: new code
  // CHECK-NEXT: EDOM: 1
  CASE("negative") errno = 0, roots(9, a), printf("EDOM: %d\n", errno == EDOM), SHOW(a, 3);
}
