// RUN: %to-ssa %s | %opt -passes='print<polly-plans>' -disable-output | FileCheck %s

// CHECK-LABEL: Function: column_sums
// CHECK: interchange at depth 0: [[SUM:[A-Za-z_0-9]+]] along i1
// CHECK: vectorize loop 1 of [[SUM]] in {{[0-9]+}} lanes
// CHECK: jam loop 0 of [[SUM]] in 4 copies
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
