// LLVM has worked out that the address of `marks` goes nowhere. Then new code gets it as an argument,
// or through the memory that threads share, and must still see its own stores.
// REQUIRES: libgomp
// RUN: %compare %s | FileCheck %s
// RUN: %compare %s --options='force;parallel' -O3 -lgomp | FileCheck %s
#include "harness.h"

enum { SIZE = 64 };
static long marks[2 * SIZE], seen[SIZE];
static unsigned char place[SIZE];
static int grid[SIZE][SIZE];

KERNEL void mark(int n, long start) {
  long *window = &marks[start];
  for (int i = 0; i < n; i++) {
    marks[i] = -1;
    window[place[i]] = i;
    seen[i] = marks[i];
    for (int j = 0; j < n; j++)
      grid[j][i] += j;
  }
}

PLAIN int main(void) {
  long total = 0;
  for (int i = 0; i < SIZE; i++)
    place[i] = i;
  // CHECK: same cell: new code
  // CHECK-NEXT: 2016
  CASE("same cell") {
    mark(SIZE, 0);
    for (int i = 0; i < SIZE; i++)
      total += seen[i] + grid[0][i];
    printf("%ld\n", total);
  }
}
