// Independent results get lanes whatever stands between them and their sums.
// RUN: %compare %s --options='force;verify;vector-bits=256' | FileCheck %s --check-prefix=CASES
// RUN: %clang -O2 -S %s -o /dev/null -DKERNELS_ONLY --target=x86_64-linux-gnu -march=x86-64-v4 -Rpass=polly-rs 2>&1 \
// RUN:   | FileCheck %s
#ifdef KERNELS_ONLY
#define KERNEL
#else
#include "harness.h"
#endif

KERNEL void scatter(int planes, int size, int window, float *out, float *in, float *weights) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int c = 0; c < planes; c++)
    for (int y = 0; y < size; y++)
      for (int x = 0; x < size; x++)
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++)
            out[(y + dy) * (size + window) + x + dx] += in[(c * size + y) * size + x] * weights[(c * window + dy) * window + dx];
}

// The fields of each state stay in registers for all steps.
KERNEL void ensemble(int count, int steps, double (*states)[3]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int i = 0; i < count; i++) {
    double a = states[i][0], b = states[i][1], c = states[i][2];
    for (int step = 0; step < steps; step++) {
      double da = b - a, db = a - b * c, dc = a * b - c;
      a += da / 4096, b += db / 4096, c += dc / 4096;
    }
    states[i][0] = a, states[i][1] = b, states[i][2] = c;
  }
}

// The scores are a row in any case, so their sums leave the running maximum behind.
KERNEL void scores(int rows, int keys, int dims, float *out, float *row, float *query, float *key) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}ran an outer loop in vector lanes
  for (int r = 0; r < rows; r++) {
    float most = -1e30;
    for (int k = 0; k < keys; k++) {
      float sum = 0;
      for (int d = 0; d < dims; d++)
        sum += query[r * dims + d] * key[k * dims + d];
      row[k] = sum / 8;
      if (row[k] > most)
        most = row[k];
    }
    float total = 0;
    for (int k = 0; k < keys; k++)
      total += row[k] - most;
    out[r] = total;
  }
}

#ifndef KERNELS_ONLY
PLAIN int main(void) {
  // CASES-COUNT-3: optimized: {{.*}}vector
  // CASES: scatter: new code
  CASE("scatter") EACH(size, 67, 72) EACH(window, 3, 5) {
    int cells = (size + window) * (size + window);
    float *out = floats(cells);
    scatter(4, size, window, out, floats(4 * size * size), floats(4 * window * window)), SHOW(out, cells);
  }
  // CASES: ensemble: new code
  CASE("ensemble") EACH(count, 16, 45) {
    double *states = doubles(3 * count);
    ensemble(count, 70, (void *)states), SHOW(states, 3 * count);
  }
  // CASES: scores: new code
  CASE("scores") EACH(keys, 64, 75) {
    float *out = floats(20), *row = floats(keys);
    scores(20, keys, 35, out, row, floats(20 * 35), floats(keys * 35)), SHOW(out, 20), SHOW(row, keys);
  }
}
#endif
