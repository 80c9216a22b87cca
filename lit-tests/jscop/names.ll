; Names from the IR stay text: in the names of files, in JSON, and in isl's notation.
; RUN: rm -rf %t && mkdir -p %t/files && cd %t
; RUN: %opt -disable-output -passes='polly-export-jscop<jscop-dir=files>' %s
; RUN: find . -type f | FileCheck %s --check-prefix=FILE --implicit-check-not=jscop
; FILE: ./files/..%2Fup "x"___%"a%2Fb {c}"---%0.jscop
; RUN: %opt -S -passes='polly-codegen<import-jscop=files>' %s | FileCheck %s
; CHECK: polly.merge_new_and_old:

define void @"../up \22x\22"(i64 %and, ptr %"] -> \22") {
entry:
  br label %"a/b {c}"

"a/b {c}":
  %i = phi i64 [ 0, %entry ], [ %next, %"a/b {c}" ]
  %cell = getelementptr i32, ptr %"] -> \22", i64 %i
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %and
  br i1 %more, label %"a/b {c}", label %0

0:
  ret void
}
