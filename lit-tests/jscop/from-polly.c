// Files that Polly exports import, although its model differs in the ways that the kernels name.
// REQUIRES: polly
// RUN: rm -rf %t && mkdir -p %t/exported && cd %t
// RUN: clang -O1 -fno-discard-value-names -S -emit-llvm %s -o in.ll
// RUN: opt -disable-output -passes='polly-custom<export-jscop>' -polly-process-unprofitable -polly-use-llvm-names \
// RUN:   -polly-stmt-granularity=bb -polly-import-jscop-dir=exported in.ll
// RUN: %compare-bare in.ll --options=import-jscop=exported | FileCheck %s --implicit-check-not=warning
// CHECK-COUNT-7: remark: {{.*}}optimized: {{.*}}exported/

// They can be edited in Polly's terms: here the subscripts of a fixed array are flat.
// RUN: mkdir one && cp exported/fixed_sizes* one
// RUN: %edit-jscop one edited 'schedule:Stmt_for_body4={ Stmt_for_body4[i, j] -> [j, i] }' \
// RUN:   'access:Stmt_for_body4:read:MemRef_from={ Stmt_for_body4[i, j] -> MemRef_from[12i + j] }'
// RUN: %opt -disable-output -passes='print<polly-function-scops><import-jscop=edited>' -polly-only-func=fixed in.ll \
// RUN:   | FileCheck %s --check-prefix=EDITED
// EDITED: -> MemRef_from[i0, i1] }
#include "harness.h"

KERNEL void numbered_scalars(int n, int m, double c[n][m], double a[n][n], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

KERNEL void fixed_sizes(float to[12][12], float from[12][12]) {
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 12; j++)
      to[i][j] = from[j][i] + 1;
}

KERNEL void bytes_for_memcpy(long steps, long n, float *restrict a, float *restrict b) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      b[i] = 0.5f * (a[i - 1] + a[i + 1]);
    for (long i = 1; i < n - 1; i++)
      a[i] = b[i];
  }
}

KERNEL void two_stores_in_a_block(long n, int *restrict a, int *restrict b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++) {
      a[j] += i;
      b[j] ^= j;
    }
}

KERNEL void load_not_hoisted(long n, int *to, int *step) {
  for (long i = 0; i < n; i++)
    to[i] += *step;
}

KERNEL void branch_on_data(long n, int *restrict to, int *restrict from) {
  for (long i = 0; i < n; i++)
    if (from[i] > 50)
      to[i] = from[i];
}

// Polly takes only the inner loop.
KERNEL void smaller_region(int n, int *restrict to, int *restrict from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[j] += from[i * n + j];
}

PLAIN int main(void) {
  double *c = doubles(35), *left = doubles(25), *right = doubles(35);
  float *x = floats(144), *y = floats(144);
  int *a = ints(9), *b = ints(81);
  // CHECK: all: new code
  CASE("all") {
    numbered_scalars(5, 7, (void *)c, (void *)left, (void *)right), SHOW(c, 35);
    fixed_sizes((void *)x, (void *)y), SHOW(x, 144);
    bytes_for_memcpy(3, 144, x, y), SHOW(x, 144);
    two_stores_in_a_block(9, a, b), SHOW(a, 9), SHOW(b, 9);
    load_not_hoisted(9, a, b), SHOW(a, 9);
    branch_on_data(9, a, b), SHOW(a, 9);
    smaller_region(9, a, b), SHOW(a, 9);
  }
}
