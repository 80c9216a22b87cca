// An outer loop runs in lanes around what LLVM leaves scalar, even if the lanes' data lie far apart.
// RUN: %compare %s --options='force;vector-bits=512' -march=native | FileCheck %s
// RUN: %compare %s --options='vector-bits=512' | FileCheck %s
// RUN: %compare %s --options='verify;vector-bits=512' | FileCheck %s --check-prefix=SHARED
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

// The jammed centres share each transposed point.
// SHARED: outer-lanes.c:[[#@LINE+2]]:{{.*}} chains (8 at a time); ran an outer loop in vector lanes (16 at a time)
KERNEL void nearest(long points, long centres, long dims, int *labels, float *point, float *centre) {
  for (long p = 0; p < points; p++) {
    float least = 1e30;
    int label = 0;
    for (long c = 0; c < centres; c++) {
      float sum = 0;
      for (long d = 0; d < dims; d++)
        sum += (point[p * dims + d] - centre[c * dims + d]) * (point[p * dims + d] - centre[c * dims + d]);
      if (sum < least)
        least = sum, label = c;
    }
    labels[p] = label;
  }
}

// The rows leave the ordered total behind.
// CHECK-DAG: outer-lanes.c:[[#@LINE+3]]:{{.*}} ran an outer loop in vector lanes (16 at a time)
KERNEL void loss(long rows, long columns, float *result, float *matrix, float *weights) {
  float total = 0;
  for (long row = 0; row < rows; row++) {
    float sum = 0;
    for (long column = 0; column < columns; column++)
      sum += matrix[row * columns + column] * weights[column];
    total += sum * sum;
  }
  *result = total;
}

PLAIN int main(void) {
  // CHECK: nearest: new code
  CASE("nearest") EACH(points, 32, 51) EACH(centres, 7, 8, 19) EACH(dims, 16, 23) {
    int *labels = ints(points);
    nearest(points, centres, dims, labels, floats(points * dims), floats(centres * dims)), SHOW(labels, points);
  }
  // CHECK: loss: new code
  CASE("loss") EACH(rows, 64, 75) {
    float *result = floats(1);
    loss(rows, 103, result, floats(rows * 103), floats(103)), SHOW(result, 1);
  }
  // CHECK: sums: new code
  CASE("sums") EACH(rows, 32, 33, 50) EACH(columns, 100, 103) {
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
