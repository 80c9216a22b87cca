// Products share the functions that pack their operands and walk their tiles, where the code is the same.
// RUN: %compare %s | FileCheck %s --check-prefix=RUNS
// RUN: %compare %s -g | FileCheck %s --check-prefix=RUNS
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call {{.*}}_phase'
// RUN: %clang -O2 -S -emit-llvm %s -o - | grep -c 'define .*_phase' | FileCheck %s --check-prefix=IN-ALL
// IN-ALL: {{^}}10{{$}}
#include "harness.h"

#define PRODUCT(type, update)                                                                      \
  (long n, type *c, type *a, type *b) {                                                            \
    for (long i = 0; i < n; i++)                                                                   \
      for (long j = 0; j < n; j++)                                                                 \
        for (long k = 0; k < n; k++)                                                               \
          c[i * n + j] update;                                                                     \
  }

// CHECK-LABEL: define internal {{.*}} @plain.polly(
// CHECK:       call void [[LEFT:@polly.product_phase[.0-9]*]](
// CHECK:       call void [[RIGHT:@polly.product_phase[.0-9]*]](
// CHECK:       call void [[TILES:@polly.product_phase[.0-9]*]](
KERNEL void plain PRODUCT(float, += a[i * n + k] * b[k * n + j])

// CHECK-LABEL: define internal {{.*}} @transposed.polly(
// CHECK:       call void [[LEFT]](
// CHECK:       call void @polly.product_phase
// CHECK:       call void [[TILES]](
KERNEL void transposed PRODUCT(float, += a[i * n + k] * b[j * n + k])

// CHECK-LABEL: define internal {{.*}} @in_doubles.polly(
// CHECK-COUNT-3: call void @polly.product_phase
KERNEL void in_doubles PRODUCT(double, += a[i * n + k] * b[k * n + j])

// A section may be dropped or moved on its own.
// CHECK-LABEL: define internal {{.*}} @elsewhere.polly(
// CHECK-COUNT-3: call void @polly.product_phase
KERNEL __attribute__((section(".text.elsewhere"))) void elsewhere PRODUCT(float, += a[i * n + k] * b[k * n + j])

enum { N = 37 };

PLAIN int main(void) {
  float *a = floats(N * N), *b = floats(N * N), *c = floats(N * N);
  double *x = doubles(N * N), *y = doubles(N * N), *z = doubles(N * N);
  // RUNS: plain: new code
  CASE("plain") EACH(n, 1, 16, N) plain(n, c, a, b), SHOW(c, N * N);
  // RUNS: transposed: new code
  CASE("transposed") EACH(n, 1, 16, N) transposed(n, c, a, b), SHOW(c, N * N);
  // RUNS: in doubles: new code
  CASE("in doubles") EACH(n, 1, 16, N) in_doubles(n, z, x, y), SHOW(z, N * N);
  // RUNS: elsewhere: new code
  CASE("elsewhere") elsewhere(N, c, a, b), SHOW(c, N * N);
}
