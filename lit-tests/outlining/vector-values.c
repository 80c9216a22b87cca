// The new function may have wider registers than its caller, so vectors reach it through memory.
// REQUIRES: x86
// RUN: %compare %s -march=native -Wno-psabi | FileCheck %s
// RUN: env POLLY_RS_OPTIONS=force %clang -O2 -march=x86-64-v4 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
#include "harness.h"

typedef int Wide __attribute__((vector_size(64), aligned(4)));

// IR: define internal {{.*}} @spread.polly(ptr {{[^,]*}})
KERNEL void spread(int n, int seed, Wide *restrict rows, float c[restrict n][n], float a[restrict n][n]) {
  Wide step = seed + (Wide){0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
  for (int i = 0; i < n; i++) {
    rows[i] ^= step;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
  }
}

PLAIN int main(void) {
  int *rows = ints(16 * 40);
  // CHECK: wide: new code
  CASE("wide") spread(40, 3, (Wide *)rows, (void *)floats(1600), (void *)floats(1600)), SHOW(rows, 16 * 40);
}
