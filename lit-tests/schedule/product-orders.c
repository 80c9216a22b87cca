// A matrix product is packed whatever the order of its loops and the layout of its operands.
// RUN: %compare %s --options='force;l1-cache=512;l2-cache=2048' | FileCheck %s
#include "harness.h"

#define PRODUCT(name, loops, left, right)                                                          \
  KERNEL void name(int m, int n, int l, float *c, float *a, float *b) {                            \
    loops c[i * n + j] += left * right;                                                            \
  }
#define I for (int i = 0; i < m; i++)
#define J for (int j = 0; j < n; j++)
#define K for (int k = 0; k < l; k++)

// CHECK-COUNT-6: optimized: packed operands for register tiles
PRODUCT(ijk, I J K, a[i * l + k], b[k * n + j])
PRODUCT(ikj, I K J, a[i * l + k], b[k * n + j])
PRODUCT(kji, K J I, a[i * l + k], b[k * n + j])
PRODUCT(left_transposed, K I J, a[k * m + i], b[k * n + j])
PRODUCT(right_transposed, J I K, a[i * l + k], b[j * l + k])
PRODUCT(both_transposed, J K I, a[k * m + i], b[j * l + k])

PLAIN void run(void (*product)(int, int, int, float *, float *, float *)) {
  EACH(m, 0, 1, 7, 37) EACH(n, 0, 1, 9, 50) EACH(l, 0, 1, 2, 23) {
    float *c = floats(m * n);
    product(m, n, l, c, floats(m * l), floats(l * n)), SHOW(c, m * n);
  }
}

PLAIN int main(void) {
  // CHECK: ijk: new code
  CASE("ijk") run(ijk);
  // CHECK: ikj: new code
  CASE("ikj") run(ikj);
  // CHECK: kji: new code
  CASE("kji") run(kji);
  // CHECK: left: new code
  CASE("left") run(left_transposed);
  // CHECK: right: new code
  CASE("right") run(right_transposed);
  // CHECK: both: new code
  CASE("both") run(both_transposed);
  float *a = floats(81);
  // CHECK: in place: fallback
  CASE("in place") ijk(9, 9, 9, a, a, floats(81)), SHOW(a, 81);
  // CHECK: square: new code
  CASE("square") {
    float *c = floats(81);
    ijk(9, 9, 9, c, a, a), SHOW(c, 81);
  }
}
