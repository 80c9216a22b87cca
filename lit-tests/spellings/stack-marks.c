// An array whose length is a `const int` leaves marks of the stack behind, which do nothing.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

// CHECK-DAG: :[[@LINE+3]]:3: remark: optimized
KERNEL void pairs(long n, int *y, int *x) {
  const int two = 2;
  for (long i = 0; i < n; i++) {
    int sums[two];
    sums[0] = sums[1] = 0;
    for (long k = 0; k < n; k++)
      sums[0] += x[k * n + i], sums[1] ^= x[k * n + i];
    y[i] = sums[0] - sums[1];
  }
}

// CHECK-DAG: remark: not optimized (unsupported): a variable-length array
KERNEL void truly_variable(long n, int *y, int *x) {
  for (long i = 0; i < n; i++) {
    int row[i + 1];
    for (long k = 0; k <= i; k++)
      row[k] = x[k * n + i];
    y[i] = row[x[i] % (i + 1)];
  }
}

PLAIN int main(void) {
  int *x = ints(99 * 99), *y = ints(99);
  // CHECK: pairs: new code
  CASE("pairs") EACH(n, 0, 1, 37, 99) pairs(n, y, x), SHOW(y, 99);
  CASE("truly variable") truly_variable(37, y, x), SHOW(y, 99);
}
