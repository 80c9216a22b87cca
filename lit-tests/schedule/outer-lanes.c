// An outer loop runs in lanes around what LLVM leaves scalar, even if the lanes' data lie far apart.
// RUN: %compare %s --options='force;vector-bits=512' -march=native | FileCheck %s
// RUN: %compare %s --options='vector-bits=512' | FileCheck %s
#include "harness.h"

// CHECK-DAG: outer-lanes.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes (16 at a time)
KERNEL void row_sums(long rows, long columns, float *sums, float *matrix, float *weights) {
  for (long row = 0; row < rows; row++) {
    float sum = 0;
    for (long column = 0; column < columns; column++)
      sum += matrix[row * columns + column] * weights[column];
    sums[row] = sum;
  }
}

// CHECK-DAG: outer-lanes.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes (8 at a time)
KERNEL void substitute(long n, double *upper, double *sides) {
  for (long side = 0; side < n; side++)
    for (long row = n - 1; row >= 0; row--) {
      double rest = sides[side * n + row];
      for (long known = row + 1; known < n; known++)
        rest -= upper[row * n + known] * sides[side * n + known];
      sides[side * n + row] = rest / 64;
    }
}

// CHECK-DAG: outer-lanes.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes (32 at a time)
KERNEL void halvings(long rows, long columns, int *counts, int *numbers) {
  for (long row = 0; row < rows; row++)
    for (long column = 0; column < columns; column++) {
      int count = 0;
      unsigned rest = numbers[row * columns + column];
      do
        rest = rest / 3 + ++count;
      while (rest % 7 > 1 && count < 20);
      counts[row * columns + column] = count;
    }
}

PLAIN int main(void) {
  // CHECK: sums: new code
  CASE("sums") EACH(rows, 16, 17, 50) EACH(columns, 100, 103) {
    float *sums = floats(rows);
    row_sums(rows, columns, sums, floats(rows * columns), floats(columns)), SHOW(sums, rows);
  }
  // CHECK: substitution: new code
  CASE("substitution") EACH(n, 32, 35) {
    double *sides = doubles(n * n);
    substitute(n, doubles(n * n), sides), SHOW(sides, n * n);
  }
  // CHECK: loop on data: new code
  CASE("loop on data") EACH(columns, 32, 37) {
    int *counts = ints(30 * columns);
    halvings(30, columns, counts, ints(30 * columns)), SHOW(counts, 30 * columns);
  }
}
