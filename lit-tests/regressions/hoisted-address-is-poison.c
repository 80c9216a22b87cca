// Loads from one address are hoisted as one. The address of a load that does not run may be poison.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void twice(long n, long m, int k, const int *weights, int *a, int *b) {
  for (long i = 0; i < n; i++) {
    if (k >= 0)
      for (long j = 0; j < m; j++)
        a[j * n + i] += weights[k];
    for (long j = 0; j < m; j++)
      b[j * n + i] += weights[k];
  }
}

KERNEL void before(long n, long m, int k, const int *weights, int *a, int *b) {
  int first = weights[k];
  for (long i = 0; i < n; i++) {
    if (k >= 0)
      for (long j = 0; j < m; j++)
        a[j * n + i] += weights[k];
    for (long j = 0; j < m; j++)
      b[j * n + i] += first;
  }
}

PLAIN int main(void) {
  int *a = ints(64 * 64), *b = ints(64 * 64), *weights = ints(3) + 1;
  // CHECK: twice: new code
  CASE("twice") twice(64, 64, -1, weights, a, b), SHOW(b, 64 * 64);
  // CHECK: before: new code
  CASE("before") before(64, 64, -1, weights, a, b), SHOW(b, 64 * 64);
}
