// A pure function that returns a pointer may find the variables of the thread that calls it.
// RUN: env OMP_NUM_THREADS=3 %compare %s --options='force;parallel' -lgomp | FileCheck %s
// REQUIRES: libgomp
#include "harness.h"

enum { SIZE = 300 };
_Thread_local char own[2 * SIZE];
char *found[SIZE][SIZE];

__attribute__((const, noinline)) char *own_byte(int index) { return &own[index]; }

KERNEL void find(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      found[i][j] = own_byte(i + j);
}

PLAIN int main(void) {
  // CHECK: caller: new code
  // CHECK-NEXT: 0 foreign
  CASE("caller") {
    int foreign = 0;
    for (int round = 0; round < 10; round++) {
      find(SIZE);
      for (int i = 0; i < SIZE; i++)
        foreign += found[i][0] != &own[i];
    }
    printf("%d foreign\n", foreign);
  }
}
