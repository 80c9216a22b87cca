// Under a sliding window, neighbouring results stay in vector registers while the taps go by.
// RUN: %compare %s --options='force;vector-bits=128' | FileCheck %s -DLANES=4
// RUN: %compare %s --options='force;vector-bits=256' -march=native | FileCheck %s -DLANES=8
#include "harness.h"

KERNEL void filter(int n, int taps, float *out, float *in, float *weight) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers (8 x [[LANES]])
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int t = 0; t < taps; t++)
      sum += weight[t] * in[i + t];
    out[i] = sum;
  }
}

PLAIN int main(void) {
  // CHECK: edges: new code
  CASE("edges") EACH(start, 0, 1) EACH(taps, 1, 2, 9) for (int n = 0; n < 140; n++) {
    guard_the_start = start;
    float *out = floats(n);
    filter(n, taps, out, floats(n + taps - 1), floats(taps)), SHOW(out, n);
  }
  float *in = floats(80);
  // CHECK: in place: fallback
  CASE("in place") filter(70, 5, in + 3, in, floats(5)), SHOW(in, 80);
}
