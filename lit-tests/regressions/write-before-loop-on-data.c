// A value is stored once, just before a loop that data may skip, and a later loop takes it from that cell.
// The check must not take the store for one that repeats.
// RUN: %compare %s --options='force;allow-nonaffine-loops' | FileCheck %s
#include "harness.h"

KERNEL double scale_and_fill(long n, long m, long width, double *restrict in, double *restrict scaled,
                             int *restrict counts, double fill[restrict][16]) {
  double sum = 1;
  for (long i = 0; i < n; i++) {
    scaled[i] = in[i] * 0.375;
    if (counts[i] & 1)
      for (long k = 1; k < width; k++)
        fill[i][k] = 0.75;
    for (long k = 0; k < m; k++)
      sum += scaled[i];
  }
  return sum;
}

PLAIN int main(void) {
  double *in = doubles(20), *scaled = doubles(20), *fill = doubles(20 * 16);
  int *counts = ints(20);
  // CHECK: all: new code
  CASE("all") EACH(m, 1, 5, 16) {
    in[0] = scale_and_fill(20, m, 9, in, scaled, counts, (void *)fill);
    SHOW(in, 20), SHOW(scaled, 20), SHOW(fill, 20 * 16);
  }
}
