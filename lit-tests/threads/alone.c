// Work that threads cannot speed up still gets new code under `parallel`, and does not enter OpenMP.
// RUN: %compare %s --options=parallel -Wl,--wrap=GOMP_parallel,--wrap=omp_get_max_threads | FileCheck %s
#include "harness.h"

int __wrap_omp_get_max_threads(void) { return 4; }
PLAIN void __wrap_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags) { abort(); }

KERNEL void small(long rows, long columns, float *in, float *out) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}ran on threads
  for (long j = 0; j < columns; j++)
    for (long i = 0; i < rows; i++)
      out[i * columns + j] = 3 * in[i * columns + j];
}

// Each thread would need a scratch row of its own.
KERNEL void with_scratch(long rows, long n, double *scratch, double *x) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized:
  for (long row = 0; row < rows; row++) {
    scratch[0] = 0;
    for (long i = 1; i < n; i++) {
      scratch[i] = 1 / (3 + scratch[i - 1] * x[row * n + i] * x[row * n + i]);
      x[row * n + i] -= x[row * n + i - 1] * scratch[i];
    }
    for (long i = n - 2; i >= 0; i--)
      x[row * n + i] -= scratch[i] * x[row * n + i + 1];
  }
}

// A front of tiles needs more rows than a plan without threads does.
KERNEL void table(long rows, long n, float d[][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: ran tiles as a wavefront{{.*}}; or else ran rows as a wavefront
  for (long i = 1; i < rows; i++)
    for (long j = 1; j < n; j++) {
      float least = d[i - 1][j] < d[i][j - 1] ? d[i - 1][j] : d[i][j - 1];
      d[i][j] += least;
    }
}

PLAIN int main(void) {
  // CHECK: small: new code
  CASE("small") {
    float *out = floats(100 * 100);
    small(100, 100, floats(100 * 100), out);
    SHOW(out, 100 * 100);
  }
  // As scalar code, this much would be worth a team.
  // CHECK: in lanes: new code
  CASE("in lanes") {
    float *out = floats(300 * 300);
    small(300, 300, floats(300 * 300), out);
    SHOW(out, 300 * 300);
  }
  // CHECK: few rows: new code
  CASE("few rows") {
    float *d = floats(50 * 3000);
    table(50, 3000, (void *)d);
    SHOW(d, 50 * 3000);
  }
  // CHECK: with scratch: new code
  CASE("with scratch") {
    double *x = doubles(100 * 100);
    with_scratch(100, 100, doubles(100), x);
    SHOW(x, 100 * 100);
  }
}
