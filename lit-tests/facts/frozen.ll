; All uses of a freeze see one value, though the flags below it are false. Any value will do.
; RUN: %opt -passes='polly-codegen<force;trap-fallback>' %s -o %t.bc
; RUN: clang -Wno-override-module %t.bc -o %t
; RUN: %t

@cells = global [1024 x i64] zeroinitializer

; Each cell that is written gets its own subscript.
define void @number(i8 %shift) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %narrow = add nsw i8 %i, %shift
  %wide = sext i8 %narrow to i64
  %frozen = freeze i64 %wide
  %at = and i64 %frozen, 1023
  %cell = getelementptr i64, ptr @cells, i64 %at
  store i64 %at, ptr %cell
  %next = add nsw i8 %i, 1
  %more = icmp slt i8 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The same, with a flag that both leads to the store and picks what is stored.
define void @flag(i8 %shift) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %narrow = add nsw i8 %i, %shift
  %positive = icmp sgt i8 %narrow, 0
  %frozen = freeze i1 %positive
  br i1 %frozen, label %write, label %latch
write:
  %at = sext i8 %i to i64
  %value = select i1 %frozen, i64 %at, i64 -1
  %cell = getelementptr i64, ptr @cells, i64 %at
  store i64 %value, ptr %cell
  br label %latch
latch:
  %next = add nsw i8 %i, 1
  %more = icmp slt i8 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @main() optnone noinline {
entry:
  call void @number(i8 100)
  call void @flag(i8 100)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr i64, ptr @cells, i64 %i
  %value = load i64, ptr %cell
  %untouched = icmp eq i64 %value, 0
  %own = icmp eq i64 %value, %i
  %right = or i1 %untouched, %own
  br i1 %right, label %latch, label %wrong
latch:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, 1024
  br i1 %more, label %loop, label %exit
wrong:
  ret i32 1
exit:
  ret i32 0
}
