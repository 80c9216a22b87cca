// Blocks that a check kept apart become one statement, in which the later reads keep their place
// among the writes. That is all that can be said of them when one of the writes is conditional.
// RUN: %compare-bare %s | FileCheck %s
#include "harness.h"

KERNEL void relax(long n, long rows, int a[n][n], int *restrict gaps) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < n; j++) {
      int above = a[i - 1][j];
      if (i >= rows)
        abort();
      int gap = a[i][j - 1] - above;
      for (long k = 0; k < j; k++) {
        if (a[i][k] > gap)
          a[i][k] = gap;
        gaps[k] += gap;
      }
    }
}

PLAIN int main(void) {
  int *a = ints(81), *gaps = ints(9);
  // CHECK: fits: new code
  CASE("fits") relax(9, 9, (void *)a, gaps), SHOW(a, 81), SHOW(gaps, 9);
}
