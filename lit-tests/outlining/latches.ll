; The fallback keeps its pragmas only if all latches of its loop still have the same node.
; RUN: %regenerate %s | FileCheck %s
; CHECK: {{^}}low:
; CHECK: br {{.*}} !llvm.loop ![[LOOP:[0-9]+]]
; CHECK: {{^}}high:
; CHECK: br {{.*}} !llvm.loop ![[LOOP]]{{$}}
; CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[PRAGMA:[0-9]+]], ![[DONE:[0-9]+]]}
; CHECK-DAG: ![[PRAGMA]] = !{!"llvm.loop.unroll.count", i32 3}
; CHECK-DAG: ![[DONE]] = !{!"llvm.loop.polly_rs.done"}

define void @f(ptr %a) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %low ], [ %next, %high ]
  %next = add nsw i64 %i, 1
  %cell = getelementptr inbounds i32, ptr %a, i64 %i
  %more = icmp slt i64 %i, 100
  br i1 %more, label %body, label %exit
body:
  %is.low = icmp slt i64 %i, 50
  br i1 %is.low, label %low, label %high
low:
  store i32 1, ptr %cell
  br label %head, !llvm.loop !0
high:
  store i32 2, ptr %cell
  br label %head, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 3}
