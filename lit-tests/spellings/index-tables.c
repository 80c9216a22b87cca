// Reads through tables of indices, which the run-time check goes through like tables of rows.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void neighbours(long n, float *out, const float *in, const int *up, const unsigned char *left) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}checked a table of indices
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      out[i * n + j] = in[up[i] * n + j] - in[i * n + left[j]];
}

KERNEL void sparse(long rows, long n, const int *starts, const int *indices, const float *values,
                   const float *dense, float *out) {
  for (long i = 0; i < rows; i++)
    // CHECK-DAG: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (int p = starts[i]; p < starts[i + 1]; p++)
        sum += values[p] * dense[indices[p] * n + j];
      out[i * n + j] = sum;
    }
}

// The rows of `in` start at row n of one block, and the results go to its rows from `first` on.
HELPER void run_neighbours(int n, int first, int last_up) {
  float *all = floats(3 * n * n);
  int *up = ints(n);
  unsigned char *left = guarded(n);
  for (int i = 0; i < n; i++)
    up[i] = i == n - 1 ? last_up : i / 2, left[i] = n - 1 - i;
  neighbours(n, all + first * n, all + n * n, up, left), SHOW(all, 3 * n * n);
}

PLAIN int main(void) {
  // CHECK: apart: new code
  CASE("apart") EACH(n, 1, 5, 33, 200) run_neighbours(n, 0, n), run_neighbours(n, 2 * n, -n);
  // CHECK: one row past: fallback
  CASE("one row past") run_neighbours(33, 66, 33);
  // CHECK: one row before: fallback
  CASE("one row before") run_neighbours(33, 0, -1);
  // CHECK: sparse: new code
  CASE("sparse") EACH(n, 1, 7, 150) {
    int starts[] = {0, 3, 3, 4, 9}, *indices = ints(9);
    float *out = floats(4 * n);
    sparse(4, n, starts, indices, floats(9), floats(101 * n), out), SHOW(out, 4 * n);
  }
}
