// An export has Polly's file name and keys, with a format version. It changes nothing, and imports.
// RUN: rm -rf %t && mkdir %t && cd %t && %to-ssa %s | opt -S > in.ll
// RUN: %opt -S -passes=polly-export-jscop < in.ll | diff - in.ll
// RUN: FileCheck %s < 'scale___%%for.cond---%%for.end7.jscop'
// RUN: %opt -S -passes='polly-codegen<import-jscop=.>' in.ll | FileCheck %s --check-prefix=IMPORTED
// IMPORTED: polly.merge_new_and_old:

// RUN: not %opt -disable-output -passes='polly-export-jscop<jscop-dir=absent>' in.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: error: {{.*}}cannot write absent/scale___

// CHECK:      "version": 1,
// CHECK-NEXT: "name": "%for.cond---%for.end7",
// CHECK:      "name": "MemRef_a",
// CHECK-NEXT: "sizes": [
// CHECK-NEXT:   "*",
// CHECK-NEXT:   "n"
// CHECK-NEXT: ],
// CHECK-NEXT: "type": "float"
// CHECK:      "context": "[n] -> {
// CHECK:      "name": "Stmt_for_body3",
// CHECK-NEXT: "domain": "[n] -> { Stmt_for_body3[i0, i1] : 0 <= i0 < n and 0 <= i1 < n }",
// CHECK-NEXT: "schedule": "[n] -> { Stmt_for_body3[i0, i1] -> [i0, i1] }",
// CHECK:      "kind": "write",
// CHECK-NEXT: "relation": "[n] -> { Stmt_for_body3[i0, i1] -> MemRef_a[i0, i1] }"
void scale(long n, float a[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] *= 2;
}
