; What an instruction claims holds only where it runs, so it is not handed on to a twin.
; RUN: %regenerate %s | FileCheck %s

; The aligned load need not be the one that runs.
; CHECK-LABEL: @alignment(
; CHECK: %{{.*}}.load = load i64, ptr %p, align 1
define void @alignment(ptr noalias %to, ptr noalias %p, i64 %n, i64 %m) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr i64, ptr %to, i64 %i
  %early = icmp slt i64 %i, %m
  br i1 %early, label %aligned, label %latch
aligned:
  %first = load i64, ptr %p, align 64
  store i64 %first, ptr %cell
  br label %latch
latch:
  %second = load i64, ptr %p, align 1
  %old = load i64, ptr %cell
  %sum = add i64 %old, %second
  store i64 %sum, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Three quotients that may all differ stay three. The fourth is a true twin.
; CHECK-LABEL: @flags(
; CHECK: polly.start:
; CHECK-DAG: = fdiv arcp float %x, %y{{$}}
; CHECK-DAG: = fdiv nnan float %x, %y{{$}}
; CHECK-DAG: = fdiv float %x, %y{{$}}
; CHECK-NOT: fdiv
; CHECK: ret void
define void @flags(ptr %to, float %x, float %y, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr float, ptr %to, i64 %i
  %a = fdiv arcp float %x, %y
  %b = fdiv nnan float %x, %y
  %d = fdiv float %x, %y
  %e = fdiv float %x, %y
  %old = load float, ptr %cell
  %s1 = fadd float %old, %a
  %s2 = fadd float %s1, %b
  %s4 = fadd float %s2, %d
  %s5 = fadd float %s4, %e
  store float %s5, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; An earlier load may be poison where ours is not. With !noundef it cannot be, and is used again.
; CHECK-LABEL: @earlier(
; CHECK: polly.stmt.loop:
; CHECK: add i64 %{{.*}}, %polly.preload.ranged.merge
; CHECK: add i64 %{{.*}}, %sure
; CHECK: store ptr %polly.preload.pointer.merge
; CHECK: store ptr %polly.preload.wide.merge
define void @earlier(ptr noalias %to, ptr %p, ptr %q, ptr %r, ptr %s, ptr noalias %u, ptr noalias %v, i64 %n) {
entry:
  %small = load i64, ptr %p, !range !{i64 0, i64 8}
  %sure = load i64, ptr %q, !range !{i64 0, i64 8}, !noundef !{}
  %some = load ptr, ptr %r, !nonnull !{}
  %round = load ptr, ptr %s, !align !{i64 64}
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %ranged = load i64, ptr %p
  %again = load i64, ptr %q
  %pointer = load ptr, ptr %r
  %wide = load ptr, ptr %s
  %cell = getelementptr i64, ptr %to, i64 %i
  %old = load i64, ptr %cell
  %s1 = add i64 %old, %ranged
  %s2 = add i64 %s1, %again
  store i64 %s2, ptr %cell
  %u.i = getelementptr ptr, ptr %u, i64 %i
  store ptr %pointer, ptr %u.i
  %v.i = getelementptr ptr, ptr %v, i64 %i
  store ptr %wide, ptr %v.i
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
