; Odd IR is taken or declined, and what comes out is valid.
; RUN: %opt -disable-output -passes='polly-codegen<force>' -pass-remarks-output=%t.yaml %s
; RUN: FileCheck %s --implicit-check-not='Name: Bug' < %t.yaml

; CHECK: Name: Optimized
; CHECK-NEXT: Function: bits
define void @bits(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i1, ptr %a, i64 %i
  %old = load i1, ptr %cell
  %new = xor i1 %old, true
  store i1 %new, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Optimized
; CHECK-NEXT: Function: odd_width
define void @odd_width(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i24, ptr %a, i64 %i
  %value = trunc i64 %i to i24
  store i24 %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Optimized
; CHECK-NEXT: Function: aggregate
define void @aggregate(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr { i8, double }, ptr %a, i64 %i
  store { i8, double } { i8 1, double 2.0 }, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Instruction
; CHECK-NEXT: Function: empty_type
define void @empty_type(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr {}, ptr %a, i64 %i
  store {} zeroinitializer, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Optimized
; CHECK-NEXT: Function: frozen
define void @frozen(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = freeze i64 %i
  %cell = getelementptr i32, ptr %a, i64 %index
  store i32 poison, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Optimized
; CHECK-NEXT: Function: null_base
define void @null_base() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr null, i64 %i
  store i32 undef, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Instruction
; CHECK-NEXT: Function: scalable
define void @scalable(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr <vscale x 4 x i32>, ptr %a, i64 %i
  store <vscale x 4 x i32> zeroinitializer, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Instruction
; CHECK-NEXT: Function: address_space
define void @address_space(ptr addrspace(3) %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr addrspace(3) %a, i64 %i
  store i32 0, ptr addrspace(3) %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: VolatileOrAtomic
; CHECK-NEXT: Function: fenced
define void @fenced(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %cell
  fence release
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i32 @vote() convergent nounwind willreturn memory(none)

; CHECK: Name: Call
; CHECK-NEXT: Function: convergent
define void @convergent(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %a, i64 %i
  %value = call i32 @vote()
  store i32 %value, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: ControlFlow
; CHECK-NEXT: Function: irreducible
define void @irreducible(ptr %a, i1 %side, i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %side, label %left, label %right
left:
  store i64 %i, ptr %a
  br i1 %again, label %right, label %latch
right:
  br label %left
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: Name: Optimized
; CHECK-NEXT: Function: unreachable_predecessor
define i64 @unreachable_predecessor(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br label %latch
dead:
  %self = add i64 %self, %i
  br i1 undef, label %latch, label %done
latch:
  %value = phi i64 [ %i, %loop ], [ %self, %dead ]
  store i64 %value, ptr %a
  %next = add nsw i64 %i, 1
  switch i64 %next, label %loop [ i64 100, label %done
                                  i64 200, label %done ]
done:
  %last = phi i64 [ %value, %latch ], [ %value, %latch ], [ %self, %dead ]
  ret i64 %last
}

; It looks invariant, but cannot be made safe to hoist in the way that a scalar division is.
; CHECK: Name: Optimized
; CHECK-NEXT: Function: vector_division
define void @vector_division(ptr %a, <2 x i16> %x, <2 x i16> %y) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %rest = srem <2 x i16> %x, %y
  %cell = getelementptr <2 x i16>, ptr %a, i64 %i
  store <2 x i16> %rest, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
