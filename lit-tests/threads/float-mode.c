// Workers round and flush as the caller does at the time, and get their own mode back.
// REQUIRES: libgomp, x86
// RUN: env OMP_NUM_THREADS=3 %compare %s --options='force;parallel' -lgomp | FileCheck %s
#include "harness.h"
#include <fenv.h>
#include <pmmintrin.h>

enum { SIZE = 300 };
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);

#define DIVIDE(name, type)                                                                         \
  KERNEL void name(int n, type to[n][n], float from[n][n], type by) {                              \
    for (int i = 0; i < n; i++)                                                                    \
      for (int j = 0; j < n; j++)                                                                  \
        to[i][j] = from[i][j] / by;                                                                \
  }
// CHECK-COUNT-2: optimized: {{.*}}ran on threads
DIVIDE(divide, float)
DIVIDE(divide_long, long double)

PLAIN void count_changed(void *count) { __atomic_fetch_add((int *)count, fegetround() != FE_TONEAREST, __ATOMIC_RELAXED); }

// The workers start now, in the usual mode.
PLAIN int changed_threads(void) {
  int count = 0;
  GOMP_parallel(count_changed, &count, 3, 0);
  return count;
}

// Often enough that the workers get their share.
PLAIN void run(float by) {
  float *to = floats(SIZE * SIZE), *from = floats(SIZE * SIZE);
  long double *wide = guarded(SIZE * SIZE * sizeof *wide);
  for (int round = 0; round < 8; round++) {
    divide(SIZE, (void *)to, (void *)from, by), SHOW(to, SIZE * SIZE);
    divide_long(SIZE, (void *)wide, (void *)from, by), SHOW(wide, SIZE * SIZE);
  }
}

PLAIN int main(void) {
  // CHECK: upward: new code
  // CHECK: 1 changed
  CASE("upward") changed_threads(), fesetround(FE_UPWARD), run(3), printf("%d changed\n", changed_threads());
  // CHECK: flushed: new code
  CASE("flushed") changed_threads(), _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON), run(3e38f);
}
