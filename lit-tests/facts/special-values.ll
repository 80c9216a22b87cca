; Values that would be wrong in another frame, on another thread or in storage of our own.
; RUN: %regenerate %remarks %s -disable-output 2>&1 | FileCheck %s --implicit-check-not=regenerated

declare ptr @llvm.frameaddress.p0(i32)
declare i64 @own_thread() nounwind willreturn memory(none)

; CHECK: cannot be moved
define void @frame(ptr %to) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = call ptr @llvm.frameaddress.p0(i32 0)
  %cell = getelementptr ptr, ptr %to, i64 %i
  store ptr %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: cannot be moved
define void @thread(ptr %to) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = call i64 @own_thread()
  %cell = getelementptr i64, ptr %to, i64 %i
  store i64 %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: cannot be moved
define void @collected_field(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load { i64, ptr addrspace(1) }, ptr %from
  %cell = getelementptr { i64, ptr addrspace(1) }, ptr %to, i64 %i
  store { i64, ptr addrspace(1) } %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: cannot be moved
define void @collected_lanes(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load <2 x ptr addrspace(1)>, ptr %from
  %cell = getelementptr <2 x ptr addrspace(1)>, ptr %to, i64 %i
  store <2 x ptr addrspace(1)> %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK: cannot be moved
define void @error_register(ptr %to, ptr swifterror %error) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load ptr, ptr %error
  %cell = getelementptr ptr, ptr %to, i64 %i
  store ptr %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
