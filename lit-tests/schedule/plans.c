// RUN: %to-ssa %s | %opt -polly-rs=vector-bits=256 -passes='print<polly-plans>' -disable-output | FileCheck %s

// CHECK-LABEL: Function: column_sums
// CHECK:      Original: {{.*}} cycles at n = 4000
// CHECK-NEXT: Plan 1, with all steps: {{.*}} cycles, 0.{{[0-4][0-9]}} of the original
// CHECK-NEXT:   interchange at depth 0: [[SUM:[A-Za-z_0-9]+]] along i1
// CHECK:        vectorize loop 1 of [[SUM]] in 4 lanes
// CHECK:        jam loop 0 of [[SUM]] in 4 copies
// CHECK-NEXT: Choice: plan 1, if n >= 8
void column_sums(long n, double a[restrict n][n], double *restrict sums) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      sums[j] += a[i][j];
}

// CHECK-LABEL: Function: eliminate
// CHECK: tile by 48 at depth 0:
// CHECK: split
// CHECK: distribute at depth 1:
// CHECK: pack {{.*}} at depth 1: tiles of
void eliminate(long n, double a[n][n]) {
  for (long k = 0; k < n; k++)
    for (long i = k + 1; i < n; i++)
      for (long j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
}

// LLVM has instructions for sums of products of short integers, so packing pays only for many rows.
// CHECK-LABEL: Function: layer
// CHECK: Plan 1, with all steps: {{.*}} cycles, 0.{{[0-9]+}} of the original
// CHECK: pack
// CHECK: Choice: plan 1, if m >= {{[1-9][0-9]}},
void layer(long m, long n, long d, int c[restrict m][n], short a[m][d], short b[n][d]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < d; k++)
        c[i][j] += a[i][k] * b[j][k];
}
