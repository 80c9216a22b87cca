// A small struct that is only ever copied whole is one cell.
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s --options=force | FileCheck %s --check-prefixes=CHECK,FORCED
#include "harness.h"

typedef struct { double x, y, z; } Point;
typedef struct { unsigned char red, green, blue; } Pixel;

// CHECK-DAG: struct-copies.c:[[#@LINE+2]]:{{.*}} tiled crossing walks
KERNEL void transpose(long rows, long columns, const Point *from, Point *to) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++)
      to[j * rows + i] = from[i * columns + j];
}

// CHECK-DAG: struct-copies.c:[[#@LINE+2]]:{{.*}} tiled crossing walks
KERNEL void turn(long rows, long columns, const Pixel *from, Pixel *to) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++)
      to[j * rows + rows - 1 - i] = from[i * columns + j];
}

// A field of the source is read too, so both arrays are counted in fields.
KERNEL void copy_and_weigh(long n, const Point *from, Point *to, double *weights) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      to[i * n + j] = from[i * n + j];
      weights[j] += from[i * n + j].y;
    }
}

PLAIN int main(void) {
  // CHECK: points: new code
  CASE("points") EACH(rows, 300, 333) {
    Point *to = (Point *)doubles(3 * rows * 310);
    transpose(rows, 310, (Point *)doubles(3 * rows * 310), to), SHOW(to, rows * 310);
  }
  // CHECK: pixels: new code
  CASE("pixels") EACH(rows, 600, 604) {
    Pixel *to = (Pixel *)ints(3 * rows * 701 / 4);
    turn(rows, 701, (Pixel *)ints(3 * rows * 701 / 4), to), SHOW(to, rows * 701);
  }
  // CHECK: in place: fallback
  CASE("in place") {
    Point *both = (Point *)doubles(3 * 300 * 300);
    transpose(300, 300, both, both), SHOW(both, 300 * 300);
  }
  // FORCED: fields: new code
  CASE("fields") EACH(n, 7, 40) {
    Point *to = (Point *)doubles(3 * n * n);
    double *weights = doubles(n);
    copy_and_weigh(n, (Point *)doubles(3 * n * n), to, weights), SHOW(to, n * n), SHOW(weights, n);
  }
}
