// One counter for two loops, whose parts come together again in the addresses.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void layer(long batches, long steps, long n, float *out, const float *in, const float *weights) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (long counter = 0; counter < batches * steps; counter++) {
    long batch = counter / steps, step = counter % steps;
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        out[batch * steps * n + step * n + j] += in[(batch * steps + step) * n + k] * weights[j * n + k];
  }
}

PLAIN int main(void) {
  // CHECK: layer: new code
  CASE("layer") EACH(batches, 1, 3) EACH(steps, 1, 7) EACH(n, 1, 19) {
    float *out = floats(batches * steps * n);
    layer(batches, steps, n, out, floats(batches * steps * n), floats(n * n)), SHOW(out, batches * steps * n);
  }
}
