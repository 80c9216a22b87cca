// A short switch, and a single loop round one that ends on data, run in lanes.
// RUN: %compare %s --options='force;vector-bits=256' | FileCheck %s
// RUN: %if avx2 %{ %compare %s --options= -march=x86-64-v3 | FileCheck %s %}
#include "harness.h"

// Two cases share a block, one leads straight to the end, and one reads memory.
KERNEL void by_case(int n, const int *kinds, const float *in, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}vector
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int y = 0; y < n; y++)
      switch (kinds[y * n + x] & 7) {
      case 1:
      case 5:
        sum = sum * 0.5f + in[y * n + x];
        break;
      case 2:
        break;
      case 6:
        sum = in[x] - sum;
        break;
      default:
        sum += 1;
      }
    out[x] = sum;
  }
}

KERNEL void roots(int n, const float *in, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: ran an outer loop in vector lanes
  for (int i = 0; i < n; i++) {
    float square = in[i] * in[i] + 1, root = 100 * square, before;
    do {
      before = root;
      root = (root + square / root) / 2;
    } while (before - root > 1e-4f);
    out[i] = root;
  }
}

PLAIN int main(void) {
  // CHECK: cases: new code
  CASE("cases") EACH(n, 64, 75) {
    float *out = floats(n);
    by_case(n, ints(n * n), floats(n * n), out), SHOW(out, n);
  }
  // CHECK: roots: new code
  CASE("roots") EACH(n, 128, 1001) {
    float *out = floats(n);
    roots(n, floats(n), out), SHOW(out, n);
  }
}
