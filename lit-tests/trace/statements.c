// Traces count the iterations of the source's loops from 0, in whatever order they run.
// RUN: rm -rf %t && mkdir -p %t/exported && %to-ssa %s > %t/in.ll
// RUN: %regenerate -polly-codegen-trace-stmts %t/in.ll | lli | FileCheck %s --match-full-lines
// CHECK:      Stmt_for_body3(0,0)
// CHECK-NEXT: Stmt_for_body3(0,1)
// CHECK-NEXT: Stmt_for_body3(1,0)
// CHECK-NEXT: Stmt_for_body3(1,1)
// CHECK-NOT:  {{.}}

// RUN: %opt -disable-output -passes='polly-export-jscop<jscop-dir=%t/exported>' %t/in.ll
// RUN: %edit-jscop %t/exported %t/edited 'schedule:Stmt_for_body3={ Stmt_for_body3[i, j] -> [-j, i + j] }'
// RUN: %opt -S -passes='polly-codegen<trace-stmts;import-jscop=%t/edited>' %t/in.ll | lli \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=SKEWED
// SKEWED:      Stmt_for_body3(0,1)
// SKEWED-NEXT: Stmt_for_body3(1,1)
// SKEWED-NEXT: Stmt_for_body3(0,0)
// SKEWED-NEXT: Stmt_for_body3(1,0)

int a[9][9];

int main(void) {
  for (long i = 5; i < 7; i++)
    for (long j = 8; j > 2; j -= 3)
      a[i][j] = 1;
}
