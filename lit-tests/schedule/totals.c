// A sum over all cells is reordered only if that is exact or allowed.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL int integers(int n, int a[n][n]) {
  int sum = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interchanged loops
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

KERNEL float loose(int n, int a[n][n]) {
#pragma clang fp reassociate(on)
  float sum = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: interchanged loops
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

KERNEL float strict(int n, float a[n][n]) {
  float sum = 0;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: regenerated with no change
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

#define SIZES EACH(n, 0, 1, 2, 9, 67)

PLAIN int main(void) {
  // CHECK: integers: new code
  CASE("integers") SIZES printf("%d\n", integers(n, (void *)ints(n * n)));
  // Small whole numbers add up exactly in any order.
  // CHECK: loose: new code
  CASE("loose") SIZES printf("%a\n", loose(n, (void *)ints(n * n)));
  // CHECK: strict: new code
  CASE("strict") SIZES printf("%a\n", strict(n, (void *)floats(n * n)));
}
