// With -fveclib, lanes call the library's widest function that fits a register, and no longer one by one.
// REQUIRES: x86
// RUN: %clang -O2 -march=x86-64-v4 -fno-math-errno -fveclib=libmvec -S %s -o - | FileCheck %s --check-prefix=LIBRARY
// RUN: %clang -O2 -march=x86-64-v4 -fno-math-errno -S %s -o - | FileCheck %s --check-prefix=SCALAR

// LIBRARY-LABEL: gaussians.polly:
// LIBRARY: _ZGVdN8v_expf
// SCALAR-LABEL: gaussians.polly:
// SCALAR-NOT: _ZGV

// The library may round otherwise, so the sums are compared to five digits.
// RUN: %if libmvec %{ %compare %s -fno-math-errno -fveclib=libmvec -DMAIN -lmvec | FileCheck %s --check-prefix=RUNS %}
// RUNS: sums: new code

float expf(float);

__attribute__((noinline)) void gaussians(long n, const float *restrict x, float *restrict sums) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < n; j++)
      sum += expf(-(x[i] - x[j]) * (x[i] - x[j]));
    sums[i] = sum;
  }
}

#ifdef MAIN
#include "harness.h"

PLAIN int main(void) {
  CASE("sums") EACH(n, 64, 75) {
    float *x = floats(n), *sums = floats(n);
    for (int i = 0; i < n; i++)
      x[i] /= 50;
    gaussians(n, x, sums);
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int j = 0; j < n; j++)
        sum += expf(-(x[i] - x[j]) * (x[i] - x[j]));
      printf("%d", sums[i] > 0.99999f * sum && sums[i] < 1.00001f * sum);
    }
    puts("");
  }
}
#endif
