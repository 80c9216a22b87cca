// Without memory for its buffers a nest runs as it was written. Either way errno keeps its value.
// RUN: %compare %s --driver=%S/Inputs/scarce-memory.c -Wl,--wrap=malloc | FileCheck %s
#include "harness.h"
#include <errno.h>

extern int out_of_memory;

// CHECK: optimized: packed operands
KERNEL void product(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

PLAIN void run(int n) {
  float *c = floats(n * n), *a = floats(n * n);
  errno = 7;
  product(n, (void *)c, (void *)a, (void *)a);
  printf("errno %d\n", errno), SHOW(c, n * n);
}

PLAIN int main(void) {
  // CHECK: enough: new code
  // CHECK-NEXT: errno 7
  CASE("enough") run(200);
  // CHECK: none: fallback
  // CHECK-NEXT: errno 7
  CASE("none") out_of_memory = 1, run(200);
}
