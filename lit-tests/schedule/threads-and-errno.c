// Whatever the OpenMP runtime does to errno, the program does not see it.
// REQUIRES: libgomp
// RUN: %compare %s --options='force;parallel' --driver=%S/Inputs/interrupted-team.c -Wl,--wrap=GOMP_parallel -lgomp \
// RUN:   | FileCheck %s
#include "harness.h"
#include <errno.h>

// CHECK: optimized: {{.*}}ran on threads
KERNEL void scale(int n, float a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= i + j;
}

PLAIN int main(void) {
  float *a = floats(300 * 300);
  // CHECK: team: new code
  // CHECK-NEXT: errno 7
  CASE("team") errno = 7, scale(300, (void *)a), printf("errno %d\n", errno), SHOW(a, 300 * 300);
}
