// Statements of one loop whose subscripts have other offsets must not get a loop that spans the distance.
// RUN: %compare %s --options=force | FileCheck %s
#include "harness.h"

KERNEL void mirrored(long n, long down, long up, long other, float *a, float *b) {
  for (long i = 1; i < n; i++) {
    a[down - i] = 2 * a[down - i] + 1;
    b[other + i] = 3;
    a[up + i] += 5;
  }
}

PLAIN int main(void) {
  // CHECK: far: new code
  CASE("far") {
    // The offsets cancel, so that small arrays will do.
    long offset = 1L << 40;
    float *a = floats(200), *b = floats(200);
    alarm(20);
    mirrored(40, offset + 50, offset, offset, a - offset, b - offset);
    SHOW(a, 200), SHOW(b, 200);
  }
}
