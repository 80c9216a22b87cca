// Filters whose window changes at the edges run in lanes, with those that lack a term turned off.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s -march=native | FileCheck %s
#include "harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define FILTER int n, int r, const float *in, const float *taps, float *out

KERNEL void padded(FILTER) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = -r; k <= r; k++)
      if (x + k >= 0 && x + k < n)
        sum += in[x + k] * taps[k + r];
    out[x] = sum;
  }
}

KERNEL void clamped(FILTER) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers {{.*}} peeled the edges
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = -r; k <= r; k++)
      sum += in[MIN(MAX(x + k, 0), n - 1)] * taps[k + r];
    out[x] = sum;
  }
}

KERNEL void cut(FILTER) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = MAX(x - r, 0); k < MIN(x + r + 1, n); k++)
      sum += in[k];
    out[x] = sum;
  }
}

KERNEL void scattered(FILTER) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int x = 0; x < n - 2 * r; x++)
    for (int k = 0; k <= 2 * r; k++)
      out[x + k] += in[x] * taps[k];
}

KERNEL void decimated(FILTER) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int x = 0; x < (n - 2 * r + 2) / 3; x++) {
    float sum = 0;
    for (int k = 0; k <= 2 * r; k++)
      sum += in[3 * x + k] * taps[k];
    out[x] = sum;
  }
}

HELPER void run(void (*filter)(FILTER)) {
  for (guard_the_start = 0; guard_the_start < 2; guard_the_start++)
    EACH(n, 1, 2, 15, 16, 17, 48, 129, 401) EACH(r, 0, 1, 3, 20, 150) {
      float *out = floats(n);
      filter(n, r, floats(n), floats(2 * r + 1), out), SHOW(out, n);
    }
}

PLAIN int main(void) {
  // CHECK: padded: new code
  CASE("padded") run(padded);
  // CHECK: clamped: new code
  CASE("clamped") run(clamped);
  // CHECK: cut: new code
  CASE("cut") run(cut);
  // CHECK: scattered: new code
  CASE("scattered") run(scattered);
  // CHECK: decimated: new code
  CASE("decimated") run(decimated);
}
