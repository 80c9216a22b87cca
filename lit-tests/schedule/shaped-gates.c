// Some plans pay only while a window is short, a band is wide, or rows fill a vector.
// REQUIRES: avx2
// RUN: %compare %s --options= -O3 -march=x86-64-v3 | FileCheck %s
// RUN: POLLY_RS_LOG=debug %clang -O3 -march=skylake-avx512 -S %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=MASKS
// RUN: %clang -O3 -march=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=BYTES
#include "harness.h"

// LLVM's vectors run along the taps, and do well if there are many.
KERNEL void filter(int count, int taps, int *out, short *in, short *weights) {
  for (int at = 0; at < count; at++) {
    int sum = 0;
    for (int tap = 0; tap < taps; tap++)
      sum += in[at + tap] * weights[tap];
    out[at] = sum;
  }
}

KERNEL void match(int rows, int columns, int side, int *out, int *image, int *pattern) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      int sum = 0;
      for (int dy = 0; dy < side; dy++)
        for (int dx = 0; dx < side; dx++)
          sum += image[(y + dy) * (columns + side) + x + dx] * pattern[dy * side + dx];
      out[y * columns + x] = sum;
    }
}

// The results that are kept in registers each start and end their sums elsewhere.
KERNEL void multiply(int first, int second, double *product, double *left, double *right) {
  for (int i = 0; i < first; i++)
    for (int j = 0; j < second; j++)
      product[i + j] += left[i] * right[j];
}

// The load of a short row would wait for the masked store to the row before.
// MASKS: {{Choice: plan 1, if p_. >= 24, p_. >= 3, their product >= 1024}}
KERNEL void add_outer(int rows, int columns, float *sums, float *left, float *right) {
  for (int column = 0; column < columns; column++)
    for (int row = 0; row < rows; row++)
      sums[row * columns + column] += left[row] * right[column];
}

// AVX2 has no masks for bytes, so the end of a row goes one by one.
// BYTES-LABEL: define {{.*}} @blur.polly
// BYTES-NOT:   @llvm.masked.{{load|store}}.v{{[0-9]+}}i8
KERNEL void blur(int rows, int columns, int taps, unsigned char *out, unsigned char *in, int *weights) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      int sum = 0;
      for (int tap = 0; tap < taps; tap++)
        sum += in[y * (columns + taps) + x + tap] * weights[tap];
      out[y * columns + x] = sum >> 8;
    }
}

PLAIN void run_blur(int columns) {
  unsigned char *out = guarded(100 * columns);
  blur(100, columns, 5, out, (unsigned char *)ints(25 * (columns + 5)), ints(5)), SHOW(out, 100 * columns);
}

PLAIN void run_filter(int count, int taps) {
  int *out = ints(count);
  filter(count, taps, out, (short *)ints(count + taps), (short *)ints(taps)), SHOW(out, count);
}

PLAIN void run_match(int columns, int side) {
  int *out = ints(9 * columns);
  match(9, columns, side, out, ints((9 + side) * (columns + side)), ints(side * side)), SHOW(out, 9 * columns);
}

PLAIN void run_multiply(int first, int second) {
  double *product = doubles(first + second);
  multiply(first, second, product, doubles(first), doubles(second)), SHOW(product, first + second);
}

PLAIN int main(void) {
  // CHECK: few taps: new code
  CASE("few taps") EACH(taps, 3, 5, 31) run_filter(1000, taps);
  // CHECK: small pattern: new code
  CASE("small pattern") EACH(columns, 24, 300) run_match(columns, 5);
  // CHECK: large pattern in a narrow image: fallback
  CASE("large pattern in a narrow image") run_match(8, 128);
  // CHECK: large pattern in a wide image: new code
  CASE("large pattern in a wide image") run_match(300, 40);
  // CHECK: short rows of bytes: fallback
  CASE("short rows of bytes") run_blur(7);
  // CHECK: long rows of bytes: new code
  CASE("long rows of bytes") EACH(columns, 64, 71, 95) run_blur(columns);
  // CHECK: narrow band: fallback
  CASE("narrow band") run_multiply(2000, 70);
  // CHECK: wide band: new code
  CASE("wide band") run_multiply(2000, 1100);
}
