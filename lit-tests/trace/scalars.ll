; trace-scalars adds the scalars that a statement starts with. A name is text, not a format.
; RUN: %regenerate -polly-codegen-trace-stmts -polly-codegen-trace-scalars %s | lli \
; RUN:   | FileCheck %s --match-full-lines
; CHECK:      Stmt_loop(0) %i=1 %"sum%n"=5
; CHECK-NEXT: Stmt_loop(1) %i=2 %"sum%n"=6
; CHECK-NEXT: Stmt_loop(2) %i=3 %"sum%n"=8

@a = global [4 x i64] zeroinitializer

define i32 @main() {
entry:
  br label %loop

loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %"sum%n" = phi i64 [ 5, %entry ], [ %total, %loop ]
  %cell = getelementptr i64, ptr @a, i64 %i
  %old = load i64, ptr %cell
  %step = add i64 %old, %i
  %total = add i64 %"sum%n", %step
  store i64 %total, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 4
  br i1 %more, label %loop, label %done

done:
  ret i32 0
}
