; With several edges to the exit, its PHI gets a write on each, and the values no scalar of their own.
; RUN: split-file %s %t
; RUN: %model %t/kernel.ll | FileCheck %s --implicit-check-not='MemRef_larger[]'
; RUN: %compare-bare %t/kernel.ll --driver=%t/main.c | FileCheck %s --check-prefix=RUNS

; CHECK:      Stmt_guard{{.*}}[] -> MemRef_result[]
; CHECK:      Stmt_loop[i0] -> MemRef_result[]

; RUNS: loop: new code
; RUNS: no loop: new code
; RUNS-NEXT: -1
; RUNS: overlapping: fallback

;--- kernel.ll
define i32 @running_maximum(i64 %n, ptr %to, ptr %from) {
entry:
  br label %guard

guard:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ 0, %guard ], [ %next, %loop ]
  %largest = phi i32 [ 0, %guard ], [ %larger, %loop ]
  %source = getelementptr i32, ptr %from, i64 %i
  %value = load i32, ptr %source
  %larger = call i32 @llvm.smax.i32(i32 %largest, i32 %value)
  %target = getelementptr i32, ptr %to, i64 %i
  store i32 %larger, ptr %target
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  %result = phi i32 [ -1, %guard ], [ %larger, %loop ]
  ret i32 %result
}

declare i32 @llvm.smax.i32(i32, i32)

;--- main.c
#include "harness.h"
int running_maximum(long n, int *to, int *from);

int main(void) {
  int *a = ints(9), *b = ints(9);
  CASE("loop") printf("%d\n", running_maximum(9, a, b)), SHOW(a, 9);
  CASE("no loop") printf("%d\n", running_maximum(0, a, b));
  CASE("overlapping") printf("%d\n", running_maximum(8, a + 1, a)), SHOW(a, 9);
}
