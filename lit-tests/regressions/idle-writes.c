// Writes that change nothing may go only where the check of the result can tell that.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

KERNEL void beside_a_conditional_write(long n, int *a, int *restrict b) {
  for (long i = 0; i < n; i++) {
    int x = b[i] * i;
    a[i] = x;
    a[i] = x + b[0];
    for (long j = 0; j < n; j++)
      if (a[j] > b[j])
        a[j] -= i;
  }
}

// With `step` beyond `n`, each cell is copied onto itself in every round.
KERNEL void empty_sums(long n, long rounds, long step, int *a, int *restrict b) {
  for (long round = 0; round < rounds; round++)
    for (long i = 0; i < n; i++) {
      int sum = a[i];
      for (long k = round + step; k < n; k++)
        sum += b[k] * i;
      a[i] = sum;
    }
}

PLAIN int main(void) {
  int *a = ints(9), *b = ints(9);
  // CHECK: conditional: new code
  CASE("conditional") beside_a_conditional_write(9, a, b), SHOW(a, 9);
  // CHECK: empty: new code
  CASE("empty") EACH(step, 0, 7, 9) empty_sums(9, 12, step, a, b), SHOW(a, 9);
}
