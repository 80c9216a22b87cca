// The printers show the order that force would choose.
// RUN: %to-ssa %s > %t.ll
// RUN: %opt -disable-output -polly-rs=vector-bits=128 -passes='print<polly-schedule>' %t.ll | FileCheck %s --check-prefix=TREE
// RUN: %opt -disable-output -polly-rs=vector-bits=128 -passes='print<polly-ast>' %t.ll | FileCheck %s --check-prefix=AST

// TREE-LABEL: Function: columns
// TREE: domain: {{.*}}[i0, i1] : 0 <= i0 < n and 0 < i1 < n }
// TREE: schedule: {{.*}}[i0, i1] -> [(i1)]
// TREE: mark: "4 lanes, 2 copies"
// TREE: schedule: {{.*}} Stmt_for_body3[i0, i1] -> [(i0)]

// AST-LABEL: Function: columns
// AST:      for (int c0 = 1; c0 < n; c0 += 1)
// AST-NEXT:   // 4 lanes
// AST:        for (int c1 = 0; c1 < n; c1 += 1)
// AST-NEXT:     Stmt_for_body3(c1, c0 - 1);
void columns(long n, float a[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 1; i < n; i++)
      a[i][j] += a[i - 1][j];
}

// TREE-LABEL: Function: product
// TREE: sequence:
// TREE-NEXT: - filter: {{.*}} Stmt_for_body3
// TREE: - filter: {{.*}} Stmt_for_body6[i0, i1, i2]
// TREE: mark: "packed product"

// AST-LABEL: Function: product
// AST:      Stmt_for_body3(c0, c1);
// AST:      // packed product over c0 in [0, n - 1], c1 in [0, n - 1], c2 in [0, n - 1]
// AST-NEXT: Stmt_for_body6(c0, c1, c2);
void product(long n, float c[n][n], float a[n][n], float b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
