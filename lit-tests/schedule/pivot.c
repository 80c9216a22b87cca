// One iteration writes what the others read. The loop is vector code on each side of it.
// Some edges are negative, so that the pivot really changes.
// RUN: %compare %s | FileCheck %s
#include "squares.h"

KERNEL void shortest_paths(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}split a loop at its pivot{{.*}}vectorized
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double through = b[i][k] + b[k][j] - 60;
        b[i][j] = through < b[i][j] ? through : b[i][j];
      }
}

PLAIN int main(void) {
  // CHECK: shortest_paths: new code
  RUN_AT(shortest_paths, 0, 1, 2, 7, 8, 9, 17, 35);
}
