// A flag that does not change picks one of two cells of an array.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

// CHECK: :[[@LINE+2]]:3: remark: optimized
KERNEL void product(long n, int transposed, float *c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++) {
      float *cell = transposed ? &a[k * n + i] : &a[i * n + (n - 1 - k)];
      float t = *cell;
      for (long j = 0; j < n; j++)
        c[i * n + j] += t * b[k * n + j];
    }
}

PLAIN int main(void) {
  float *a = floats(361), *b = floats(361), *c = floats(361);
  // CHECK: either way: new code
  CASE("either way") EACH(n, 1, 2, 19) EACH(flag, 0, 1) product(n, flag, c, a, b), SHOW(c, 361);
  // CHECK: the last cell is written: fallback
  CASE("the last cell is written") product(9, 1, a + 80, a, b), SHOW(a, 361);
  // CHECK: the next is written: new code
  CASE("the next is written") product(9, 0, a + 81, a, b), SHOW(a, 361);
}
