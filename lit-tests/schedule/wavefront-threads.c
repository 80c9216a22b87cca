// Where no loop is parallel, the tiles on one diagonal run on threads.
// REQUIRES: libgomp
// RUN: env OMP_NUM_THREADS=3 %compare %s --options='force;parallel' -fopenmp=libgomp | FileCheck %s
#include "squares.h"

KERNEL void relax(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}ran on threads
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j - 1]) * 0.25;
}

KERNEL void cheapest_path(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}ran on threads
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      c[i][j] = b[i][j] + (c[i - 1][j] < c[i][j - 1] ? c[i - 1][j] : c[i][j - 1]);
}

PLAIN int main(void) {
  // CHECK: relax: new code
  RUN_AT(relax, 0, 1, 2, 7, 8, 9, 17, 35, 601);
  // CHECK: cheapest_path: new code
  RUN_AT(cheapest_path, 0, 1, 2, 7, 8, 9, 17, 35, 601);
}
