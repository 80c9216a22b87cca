; With a profile, no time is spent on a nest that seldom runs, even in a hot function.
; RUN: %opt -disable-output '-passes=polly-codegen<no-opt>' %remarks %s 2>&1 | FileCheck %s
; CHECK: not optimized (unprofitable): the profile says that it seldom runs
; CHECK-NEXT: : optimized

; Weights alone, as from __builtin_expect, are no profile.
; RUN: sed 's/ !prof !0 {/ {/' %s | %opt -disable-output '-passes=polly-codegen<no-opt>' %remarks 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NO-PROFILE
; NO-PROFILE-COUNT-2: : optimized

define void @fill(i1 %is_first, ptr %a) !prof !0 {
entry:
  br i1 %is_first, label %rare.outer, label %usual.outer, !prof !1
rare.outer:
  %rare.i = phi i64 [ 0, %entry ], [ %rare.next.i, %rare.latch ]
  br label %rare.inner
rare.inner:
  %rare.j = phi i64 [ 0, %rare.outer ], [ %rare.next.j, %rare.inner ]
  %rare.cell = getelementptr inbounds [1024 x float], ptr %a, i64 %rare.j, i64 %rare.i
  store float 1.0, ptr %rare.cell
  %rare.next.j = add nsw i64 %rare.j, 1
  %rare.more.j = icmp slt i64 %rare.next.j, 1024
  br i1 %rare.more.j, label %rare.inner, label %rare.latch
rare.latch:
  %rare.next.i = add nsw i64 %rare.i, 1
  %rare.more.i = icmp slt i64 %rare.next.i, 1024
  br i1 %rare.more.i, label %rare.outer, label %exit
usual.outer:
  %usual.i = phi i64 [ 0, %entry ], [ %usual.next.i, %usual.latch ]
  br label %usual.inner
usual.inner:
  %usual.j = phi i64 [ 0, %usual.outer ], [ %usual.next.j, %usual.inner ]
  %usual.cell = getelementptr inbounds [1024 x float], ptr %a, i64 %usual.j, i64 %usual.i
  store float 1.0, ptr %usual.cell
  %usual.next.j = add nsw i64 %usual.j, 1
  %usual.more.j = icmp slt i64 %usual.next.j, 1024
  br i1 %usual.more.j, label %usual.inner, label %usual.latch
usual.latch:
  %usual.next.i = add nsw i64 %usual.i, 1
  %usual.more.i = icmp slt i64 %usual.next.i, 1024
  br i1 %usual.more.i, label %usual.outer, label %exit
exit:
  ret void
}

!llvm.module.flags = !{!2}
!0 = !{!"function_entry_count", i64 100000}
!1 = !{!"branch_weights", i32 0, i32 100000}
!2 = !{i32 1, !"ProfileSummary", !3}
!3 = !{!4, !5, !6, !7, !8, !9, !10, !11}
!4 = !{!"ProfileFormat", !"InstrProf"}
!5 = !{!"TotalCount", i64 1000000}
!6 = !{!"MaxCount", i64 100000}
!7 = !{!"MaxInternalCount", i64 100000}
!8 = !{!"MaxFunctionCount", i64 100000}
!9 = !{!"NumCounts", i64 10}
!10 = !{!"NumFunctions", i64 1}
!11 = !{!"DetailedSummary", !{!12, !13}}
!12 = !{i32 990000, i64 10000, i32 1}
!13 = !{i32 999999, i64 100, i32 2}
