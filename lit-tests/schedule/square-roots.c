// The library's sqrt runs in lanes, and errno ends as it would have.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s -march=native | FileCheck %s
#include "harness.h"
#include <errno.h>
#include <math.h>

KERNEL void pull(int n, const float *x, float floor, float *force) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += sqrtf(x[i] + x[j] - floor) > 3;
    force[i] = sum;
  }
}

PLAIN int main(void) {
  // A lane that is off holds 0, which would be below the floor.
  // CHECK: pull: new code
  CASE("pull") EACH(n, 1, 5, 17, 70) EACH(floor, 0, 390, 450) {
    float *x = floats(n), *force = floats(n);
    for (int i = 0; i < n; i++)
      x[i] += 200;
    errno = 0;
    pull(n, x, floor, force);
    printf("errno %d\n", errno), SHOW(force, n);
  }
}
