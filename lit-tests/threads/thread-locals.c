// Workers use the caller's copy of a thread-local array, however its address is found.
// REQUIRES: libgomp
// RUN: env OMP_NUM_THREADS=3 %compare %s --options='force;parallel' -lgomp | FileCheck %s
// Without the intrinsic, as Rust and older front ends have it, the address is a constant.
// RUN: clang -O1 -S -emit-llvm %s -o - \
// RUN:   | sed -E 's/= .*call .*@llvm.threadlocal.address.p0\(.*(@[a-z]+)\).*/= getelementptr i8, ptr \1, i64 0/' \
// RUN:   | opt -S -passes=instsimplify -o %t.ll
// RUN: env OMP_NUM_THREADS=3 %compare-bare %t.ll --options='force;parallel' -lgomp | FileCheck %s
#include "harness.h"

enum { SIZE = 400 };
_Thread_local int grid[SIZE][SIZE];
_Thread_local int offsets[SIZE];

// CHECK: optimized: {{.*}}ran on threads
KERNEL void fill(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      grid[i][j] += offsets[j] / (i + j);
}

PLAIN int main(void) {
  for (int i = 0; i < SIZE; i++)
    offsets[i] = 1000 * i;
  // CHECK: own copy: new code
  CASE("own copy") EACH(round, 0, 1, 2, 3, 4, 5, 6, 7) fill(SIZE), SHOW(grid, SIZE);
}
