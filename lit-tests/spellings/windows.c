// Windows whose settings are run-time values, with default options, on both sides of each guess.
// REQUIRES: avx2
// RUN: %compare %s --options= -march=x86-64-v3 | FileCheck %s
#include "harness.h"

KERNEL void convolve(int size, int outputs, int channels, int filters, int window, int stride, int dilation,
                     int pad, int per_group, const float *in, const float *weights, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: for a stride of 1, {{.*}} or else for a stride of 2,
  for (int x = 0; x < outputs; x++)
    for (int f = 0; f < filters; f++) {
      float sum = 0;
      for (int tap = 0; tap < window; tap++) {
        int at = x * stride - pad + tap * dilation;
        if (at >= 0 && at < size)
          for (int c = 0; c < channels; c++)
            sum += in[(at * 2 + f / per_group) * channels + c] * weights[(f * window + tap) * channels + c];
      }
      out[x * filters + f] = sum;
    }
}

KERNEL void pool(int size, int outputs, int window, int stride, const float *in, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: for a stride of 2, {{.*}} or else for a stride of 1,
  for (int y = 0; y < outputs; y++)
    for (int x = 0; x < outputs; x++) {
      float sum = 0;
      for (int dy = 0; dy < window; dy++)
        for (int dx = 0; dx < window; dx++)
          sum += in[(y * stride + dy) * size + x * stride + dx];
      out[y * outputs + x] = sum;
    }
}

KERNEL void ring(int size, int window, int shift, const float *in, const float *weights, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (int x = 0; x < size; x++) {
    float sum = 0;
    for (int tap = 0; tap < window; tap++)
      sum += in[(x + tap - shift + size) % size] * weights[tap];
    out[x] = sum;
  }
}

KERNEL void gradient(int filters, int channels, int window, int size, const float *error, const float *in,
                     float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}packed operands
  for (int f = 0; f < filters; f++)
    for (int c = 0; c < channels; c++)
      for (int tap = 0; tap < window; tap++)
        for (int x = 0; x < size; x++)
          out[(f * channels + c) * window + tap] += error[f * size + x] * in[c * (size + window) + x + tap];
}

// The test for the padding guards no loop, so it can be a mask.
KERNEL void causal(int size, int channels, int window, int dilation, const float *in, const float *weights, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: {{.*}} or else for any dilation,
  for (int x = 0; x < size; x++) {
    float sum = 0;
    for (int c = 0; c < channels; c++)
      for (int tap = 0; tap < window; tap++) {
        int at = x - tap * dilation;
        if (at >= 0)
          sum += in[c * size + at] * weights[c * window + tap];
      }
    out[x] = sum;
  }
}

// The window is as long as its stride.
KERNEL void shrink(int size, int factor, const float *in, float *out) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: for a stride of 2,
  for (int y = 0; y < size / factor; y++)
    for (int x = 0; x < size / factor; x++) {
      float sum = 0;
      for (int dy = 0; dy < factor; dy++)
        for (int dx = 0; dx < factor; dx++)
          sum += in[(y * factor + dy) * size + x * factor + dx];
      out[y * size + x] = sum;
    }
}

// Only the two inner loops are affine. LLVM leaves the last quotient in the innermost, which then stays scalar.
KERNEL void unfold(int planes, int size, int window, int stride, const float *in, float *out) {
  int outputs = (size - window) / stride + 3;
  for (int part = 0; part < planes * window * window; part++)
    // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: for a stride of 1, took divisions out of a vector loop
    for (int y = 0; y < outputs; y++)
      for (int x = 0; x < outputs; x++) {
        int row = y * stride + part / window % window - 1, column = x * stride + part % window - 1;
        int is_inside = row >= 0 && column >= 0 && row < size && column < size;
        out[(part * outputs + y) * outputs + x] = is_inside ? in[(part / window / window * size + row) * size + column] : 0;
      }
}

HELPER void run_convolve(int stride, int dilation, int pad, int per_group) {
  int size = 90, outputs = size / stride, depth = 37;
  float *out = floats(outputs * depth);
  convolve(size, outputs, depth, depth, 3, stride, dilation, pad, per_group, floats(2 * size * depth),
           floats(depth * 3 * depth), out);
  SHOW(out, outputs * depth);
}

HELPER void run_pool(int stride) {
  int outputs = 45, size = (outputs - 1) * stride + 3;
  float *out = floats(outputs * outputs);
  pool(size, outputs, 3, stride, floats(size * size), out), SHOW(out, outputs * outputs);
}

HELPER void run_ring(int shift) {
  float *out = floats(900);
  ring(900, 9, shift, floats(900), floats(9), out), SHOW(out, 900);
}

PLAIN int main(void) {
  // CHECK: usual: new code
  CASE("usual") EACH(stride, 1, 2) EACH(pad, 0, 1, 2) run_convolve(stride, 1, pad, 37);
  // CHECK: stride: fallback
  CASE("stride") run_convolve(3, 1, 1, 37);
  // CHECK: dilation: new code
  CASE("dilation") EACH(pad, 0, 1, 2) run_convolve(1, 2, pad, 37);
  // CHECK: wider dilation: fallback
  CASE("wider dilation") run_convolve(1, 3, 1, 37);
  // CHECK: groups: fallback
  CASE("groups") run_convolve(1, 1, 1, 36);
  // CHECK: only padding: fallback
  CASE("only padding") run_convolve(1, 1, 3, 37);
  // CHECK: pooling: new code
  CASE("pooling") EACH(stride, 1, 2) run_pool(stride);
  // CHECK: wide pooling: fallback
  CASE("wide pooling") run_pool(3);
  // CHECK: any dilation: new code
  CASE("any dilation") EACH(dilation, 0, 1, 2, 7, 400) {
    float *out = floats(333);
    causal(333, 17, 4, dilation, floats(17 * 333), floats(17 * 4), out), SHOW(out, 333);
  }
  // CHECK: halves: new code
  CASE("halves") EACH(size, 90, 91) {
    float *out = floats(size * size);
    shrink(size, 2, floats(size * size), out), SHOW(out, size * size);
  }
  // CHECK: patches: new code
  CASE("patches") EACH(window, 1, 3, 4) {
    int cells = 2 * window * window * (43 - window) * (43 - window);
    float *out = floats(cells);
    unfold(2, 40, window, 1, floats(2 * 40 * 40), out), SHOW(out, cells);
  }
  // CHECK: ring: new code
  CASE("ring") EACH(shift, 0, 4, 900) run_ring(shift);
  // CHECK: further round: fallback
  CASE("further round") run_ring(-900);
  // CHECK: gradient: new code
  CASE("gradient") {
    float *out = floats(40 * 40 * 3);
    gradient(40, 40, 3, 200, floats(40 * 200), floats(40 * 203), out), SHOW(out, 40 * 40 * 3);
  }
}
