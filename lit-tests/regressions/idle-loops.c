// With these loops interchanged, only a third loop could order the two statements: n^3 steps for n^2 instances.
// DEFINE: %{compile} = %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics -S -emit-llvm -o %t.ll %s
// RUN: %{compile} 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: env POLLY_RS_OPTIONS=force %{compile} 2>&1 | FileCheck %s --implicit-check-not=remark:

enum { N = 1000 };

void mirrored(long n, double (*restrict from)[N], double (*restrict to)[N]) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized (unprofitable): in another order, most iterations
  for (long column = 0; column + 1 < n; column++)
    for (long row = 0; row < n; row++) {
      to[n - 1 - row][column] = from[row][column];
      to[row][column] = to[row][column + 1] + 3;
    }
}

void row_and_column(long n, float (*restrict from)[N], float (*restrict to)[N]) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized (unprofitable): in another order, most iterations
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      to[i][j] = 1;
    for (long j = 0; j < n; j++)
      to[j][i] += from[j][i];
  }
}
