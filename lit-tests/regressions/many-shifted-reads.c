// A large window over a flat array, with bounds known at run time, stays within the budget.
// RUN: %compare %s -DPITCH=40 | FileCheck %s --implicit-check-not='over budget'
// RUN: %compare %s -DPITCH=pitch | FileCheck %s --implicit-check-not='over budget'
#include "harness.h"

#define PAIR(row, column) image[(y + row) * PITCH + x + column] - image[(y - row) * PITCH + x - column]
#define LINE(row) PAIR(row, -3) + PAIR(row, -2) + PAIR(row, -1) + PAIR(row, 0) + PAIR(row, 1) + PAIR(row, 2) + PAIR(row, 3)

KERNEL void gradient(int pitch, int x0, int x1, int y0, int y1, double *slope, double *image) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: vectorized
  for (int y = y0; y <= y1; y++)
    for (int x = x0; x <= x1; x++)
      slope[y * PITCH + x] = LINE(1) + LINE(2) + LINE(3);
}

PLAIN int main(void) {
  double *slope = doubles(400), *image = doubles(400);
  // CHECK: inside: new code
  CASE("inside") gradient(40, 3, 36, 3, 6, slope, image), SHOW(slope, 400);
  // CHECK: in place: fallback
  CASE("in place") gradient(40, 3, 36, 3, 6, image, image), SHOW(image, 400);
}
