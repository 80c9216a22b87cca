// Some plans pay only while a window is short, a band is wide, or rows fill a vector.
// RUN: %compare %s --options=vector-bits=256 -O3 | FileCheck %s
// RUN: %if x86 %{ POLLY_RS_LOG=debug %clang -O3 --target=x86_64-linux-gnu -march=skylake-avx512 -S %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=MASKS %}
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
  // CHECK: narrow band: fallback
  CASE("narrow band") run_multiply(2000, 70);
  // CHECK: wide band: new code
  CASE("wide band") run_multiply(2000, 1100);
}
