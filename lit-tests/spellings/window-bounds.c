// Windows that start below zero, or at a clamped value.
// RUN: %compare %s --options= -O3 | FileCheck %s
// RUN: %compare %s --options=force -O3 -DSMALL | FileCheck %s --check-prefixes=CHECK,FORCED
#include "harness.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// LLVM extends `-reach` with zeros, since it cuts each use of the counter back.
KERNEL void centred(int size, int reach, const float *in, const float *weights, float *out) {
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) {
      float sum = 0;
      for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++)
          sum += in[MIN(MAX(y + dy, 0), size - 1) * size + MIN(MAX(x + dx, 0), size - 1)] *
                 weights[(dy + reach) * (2 * reach + 1) + dx + reach];
      out[y * size + x] = sum;
    }
}

// The counters run over the image.
KERNEL void in_the_image(int size, int reach, const float *in, float *out) {
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) {
      int top = MAX(y - reach, 0), left = MAX(x - reach, 0);
      float sum = 0;
      for (int row = top; row <= MIN(y + reach, size - 1); row++)
        for (int column = left; column <= MIN(x + reach, size - 1); column++)
          sum = sum * 0.5f + in[row * size + column];
      out[y * size + x] = sum + (top - left);
    }
}

// The counters run over the window, and the stride is a run-time value.
KERNEL void in_the_window(int size, int channels, int window, int stride, int pad, const float *in, float *out) {
  for (int x = 0; x < size / stride; x++)
    for (int c = 0; c < channels; c++) {
      int origin = x * stride - pad;
      float sum = 0;
      for (int tap = MAX(0, -origin); tap < MIN(window, size - origin); tap++)
        sum = sum * 0.5f + in[(origin + tap) * channels + c];
      out[x * channels + c] = sum;
    }
}

// The loop runs down from a minimum, has a second counter, and hands that on.
KERNEL void downward(long size, long reach, const float *in, float *out) {
  for (long x = 0; x < size; x++) {
    float sum = 0;
    long count = 0;
    for (long at = MIN(x + reach, size - 1); at >= x; at--)
      sum = sum * 0.5f + in[at] * count++;
    out[x] = sum / count;
  }
}

#ifdef SMALL
#define SIZES EACH(size, 4, 9, 37)
#else
#define SIZES EACH(size, 200, 267)
#endif

PLAIN int main(void) {
  // CHECK: centred: new code
  CASE("centred") SIZES EACH(reach, 1, 3) {
    float *out = floats(size * size);
    centred(size, reach, floats(size * size), floats(49), out), SHOW(out, size * size);
  }
  // CHECK: in the image: new code
  CASE("in the image") SIZES EACH(reach, 1, 3) {
    float *out = floats(size * size);
    in_the_image(size, reach, floats(size * size), out), SHOW(out, size * size);
  }
  // CHECK: in the window: new code
  CASE("in the window") SIZES EACH(stride, 1, 2) EACH(pad, 0, 2) {
    float *out = floats(size * 70);
    in_the_window(size, 70, 4, stride, pad, floats(size * 70), out), SHOW(out, size * 70);
  }
  // FORCED: downward: new code
  CASE("downward") SIZES EACH(reach, 16, 19) {
    float *out = floats(9 * size);
    downward(9 * size, reach, floats(9 * size), out), SHOW(out, 9 * size);
  }
}
