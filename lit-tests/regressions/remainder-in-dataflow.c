// The wrapping counter puts remainders into the dataflow, on which a shortcut of isl fails.
// RUN: clang -O1 -fno-strict-aliasing -S -emit-llvm %s -o %t.ll
// RUN: %compare-bare %t.ll | FileCheck %s
#include "harness.h"

KERNEL void gains(long m, long n, short (*sum)[56], short (*a)[50], short (*b)[50], short (*c)[49]) {
  for (unsigned short i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = j + 1; k < n; k++) {
        int term = (unsigned)(a[j][k] * b[k][i]) * c[i][j];
        sum[j][i] = term > 0 ? (unsigned)sum[j][i] + term : sum[j][i];
      }
}

PLAIN int main(void) {
  int *sum = ints(400);
  // CHECK: gains: new code
  CASE("gains") gains(9, 11, (void *)sum, (void *)ints(400), (void *)ints(400), (void *)ints(400)), SHOW(sum, 400);
}
