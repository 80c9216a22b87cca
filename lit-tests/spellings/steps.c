// Steps and divisors that are known only at run time.
// RUN: %compare %s | FileCheck %s --implicit-check-not='not an affine function'
#include "harness.h"

KERNEL void groups(int n, int rows, int g, float *y, int *x, int *w, float *scale) {
  for (int i = 0; i < rows; i++) {
    float total = 0;
    for (int j = 0; j <= n - g; j += g) {
      int sum = 0;
      for (int k = 0; k < g; k++)
        sum += x[j + k] * w[i * n + j + k];
      total += sum * scale[(i * n + j) / g];
    }
    y[i] = total;
  }
}

KERNEL void up(long first, long last, long step, int *y, int *x) {
  for (long j = first; j < last; j += step)
    for (long i = 0; i < last; i++)
      y[i] = 3 * y[i] + x[j];
}

KERNEL void down(long n, long step, int *y, int *x) {
  for (long j = n - 1; j >= 0; j -= step)
    for (long i = 0; i < n; i++)
      y[i] = 3 * y[i] + x[j];
}

// It ends only if a step meets the end.
KERNEL void meets(unsigned end, unsigned step, long n, int *y) {
  for (unsigned j = 0; j != end; j += step)
    for (long i = 0; i < n; i++)
      y[i] = 3 * y[i] + j;
}

KERNEL void walks(int *row, int *end, long n, int *y) {
  for (; row != end; row += n)
    for (long i = 0; i < n; i++)
      y[i] = 3 * y[i] + row[i];
}

PLAIN int main(void) {
  int *x = ints(24), *w = ints(5 * 24), *y = ints(24);
  float *scale = floats(5 * 24), *z = floats(5);
  // CHECK: whole groups: new code
  CASE("whole groups") EACH(g, 1, 3, 8, 24) groups(24, 5, g, z, x, w, scale), SHOW(z, 5);
  // CHECK: a group is cut: fallback
  CASE("a group is cut") groups(24, 5, 7, z, x, w, scale), SHOW(z, 5);
  // CHECK: up: new code
  CASE("up") EACH(first, 0, 2, 23) EACH(step, 1, 2, 5, 22, 23, 24, 25) up(first, 24, step, y, x), SHOW(y, 24);
  // CHECK: below zero: new code
  CASE("below zero") EACH(step, 1, 4, 7, 30) up(-7, 9, step, y, x + 7), SHOW(y, 24);
  // CHECK: down: new code
  CASE("down") EACH(step, 1, 5, 23, 24) down(24, step, y, x), SHOW(y, 24);
  // CHECK: meets: new code
  CASE("meets") meets(21, 7, 24, y), SHOW(y, 24);
  // CHECK: meets after wrapping: fallback
  CASE("meets after wrapping") meets(1 << 28, 3 << 28, 24, y), SHOW(y, 24);
  // CHECK: walks: new code
  CASE("walks") EACH(n, 1, 8, 24) walks(w, w + 5 * 24, n, y), SHOW(y, 24);
}
