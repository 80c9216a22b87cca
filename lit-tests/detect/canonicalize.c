// Unoptimized IR comes out as it was, with advice; after polly-canonicalize it is taken.
// RUN: clang -O0 -S -emit-llvm %s -o - | opt -S -o %t.optnone.ll
// RUN: %regenerate %remarks < %t.optnone.ll 2> %t.remarks | diff - %t.optnone.ll
// RUN: FileCheck %s --check-prefix=OPTNONE < %t.remarks
// OPTNONE: remark: {{.*}} the function is marked optnone; compile with -O1

// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | opt -S -o %t.ll
// RUN: %regenerate %remarks < %t.ll 2> %t.remarks | diff - %t.ll
// RUN: FileCheck %s --check-prefix=MEMORY < %t.remarks
// MEMORY: remark: {{.*}} not in SSA form; run polly-canonicalize first

// RUN: %opt -S -passes='polly-canonicalize,polly-codegen<force>' %t.ll | FileCheck %s
// CHECK: polly.merge_new_and_old:

void clear(int n, int m, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (n < m ? n : m); j++)
      a[i * m + j] = i;
}
