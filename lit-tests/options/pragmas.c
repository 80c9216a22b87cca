// A pragma asks for lanes on an outer loop. A promise lifts the dependences of its own loop, and no others.
// RUN: %compare %s --options='force;verify' -fopenmp-simd | FileCheck %s --check-prefixes=CHECK,RUNS
// RUN: %compare %s --options='force;parallel' -fopenmp-simd -march=native -lgomp | FileCheck %s --check-prefixes=CHECK,RUNS
// REQUIRES: libgomp

// The same is asked without `force`. Without its promise, `sparse` is refused.
// DEFINE: %{compile} = %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics -S -emit-llvm -o %t.ll %s
// RUN: %{compile} -fopenmp-simd 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: %{compile} -DPROMISE= 2>&1 | FileCheck %s --check-prefix=UNPROMISED
#include "harness.h"

#define LOOP(i) for (long i = 0; i < n; i++)
#define ASK _Pragma("clang loop vectorize(enable)")
#ifndef PROMISE
#define PROMISE _Pragma("clang loop vectorize(assume_safety)")
#endif

// CHECK: :[[@LINE+4]]:{{.*}} optimized: ran an outer loop in vector lanes
// DEFAULT: :[[@LINE+3]]:{{.*}} optimized: ran an outer loop in vector lanes
// DEFAULT-NOT: warning
KERNEL void asked(long n, float *c, float *a) {
  ASK LOOP(i) LOOP(j) c[i * n + j] = 2 * a[i * n + j];
}

// DEFAULT: :[[@LINE+2]]:{{.*}} optimized: ran an outer loop in vector lanes (2 at a time)
KERNEL void narrow(long n, float *c, float *a) {
  _Pragma("clang loop vectorize_width(2)") LOOP(i) LOOP(j) c[i * n + j] = 2 * a[i * n + j];
}

// DEFAULT: cannot run in lanes, since its iterations share 'c' (line [[@LINE+2]])
KERNEL void asked_in_vain(long n, float *c) {
  ASK LOOP(i) LOOP(j) c[i * n + n + j] = 2 * c[i * n + j];
}

// No check can tell `x` from `y`. Each iteration may still read the element that it then writes.
// CHECK: :[[@LINE+3]]:{{.*}} optimized: ran an outer loop in vector lanes
// UNPROMISED: may overlap another one
KERNEL void sparse(long n, float *y, float *x, float *values, int *columns) {
  PROMISE LOOP(i) {
    float sum = 0;
    LOOP(j) sum += values[j * n + i] / x[columns[j * n + i]];
    y[i] = sum;
  }
}

// Within an iteration, each step may read what the one before has written through the other pointer.
// CHECK: :[[@LINE+2]]:{{.*}} optimized: ran an outer loop in vector lanes
KERNEL void chained(long n, float *to, float *from, int *restrict where) {
  _Pragma("omp simd") LOOP(i) LOOP(j) to[j * n + i] = 1 / (1 + from[where[j * n + i]]);
}

// The promise is for the middle loop, so the outer one keeps its order.
// CHECK: :[[@LINE+3]]:{{.*}} optimized: ran an outer loop in vector lanes
// DEFAULT: :[[@LINE+2]]:{{.*}} remark: optimized
KERNEL void scattered(long n, float *restrict y, float *a, int *where) {
  LOOP(t) PROMISE LOOP(i) {
    float sum = y[where[t * n + i]];
    LOOP(j) sum = sum / 2 + a[j * n + i];
    y[where[t * n + i]] = sum;
  }
}

// The distance is a parameter.
// CHECK: :[[@LINE+3]]:{{.*}} optimized: ran an outer loop in vector lanes
// DEFAULT: :[[@LINE+2]]:{{.*}} remark: optimized
KERNEL void shifted(long n, long by, float *restrict y, float *a) {
  PROMISE LOOP(i) {
    float sum = y[i + by];
    LOOP(j) sum = sum / 2 + a[j * n + i];
    y[i] = sum;
  }
}

// The iterations share `row` in the IR, whatever the promise says.
// DEFAULT: its iterations share 'row'
KERNEL void private_row(long n, float *restrict y, unsigned *a) {
  _Pragma("omp simd") LOOP(i) {
    float row[4] = {0};
    LOOP(j) row[a[j * n + i] % 4] += j;
    y[i] = row[0] - row[3];
  }
}

// RUNS-COUNT-18: : new code
PLAIN int main(void) {
  EACH(n, 70, 1, 17) {
    float *a = floats(n * n), *c = floats(n * n + n), *y = floats(2 * n);
    int *own = ints(n * n), *above = ints(n * n), *turning = ints(n * n);
    LOOP(j) LOOP(i) {
      own[j * n + i] = j % 3 ? n + (i + j) % n : i;
      above[j * n + i] = (j ? j - 1 : 0) * n + i;
      turning[j * n + i] = (i + 3 * j) % n;
    }
    CASE("asked") asked(n, c, a), SHOW(c, n * n);
    CASE("narrow") narrow(n, a, c), SHOW(a, n * n);
    asked_in_vain(n, c), SHOW(c, n * n + n);
    CASE("sparse") sparse(n, y, y, a, own), SHOW(y, n);
    CASE("chained") chained(n, c, c, above), SHOW(c, n * n);
    CASE("scattered") scattered(n, y, a, turning), SHOW(y, n);
    CASE("shifted") shifted(n, n, y, a), shifted(n, 0, y, a), SHOW(y, n);
    private_row(n, y, (unsigned *)own), SHOW(y, n);
  }
}
