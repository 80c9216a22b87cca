; A latch of the outer loop that lies in the inner one takes its back edge when the flag is false.
; RUN: %compare-bare %s --options='force;no-opt'

@cells = global [64 x i64] zeroinitializer
@format = constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)

define void @mark(i64 %n, i64 %m) noinline {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %inner ]
  %k = phi i64 [ 0, %entry ], [ %k.next, %inner ]
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i, %n
  br i1 %more, label %inner, label %exit
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr i64, ptr @cells, i64 %j
  store i64 %k, ptr %cell
  %j.next = add nsw i64 %j, 1
  %again = icmp slt i64 %j.next, %m
  %one = add i64 %k, 1
  %ten = add i64 %k, 10
  %k.next = select i1 %again, i64 %one, i64 %ten
  br i1 %again, label %inner, label %outer
exit:
  ret void
}

define i32 @main() {
  call void @mark(i64 4, i64 3)
  %first = load i64, ptr @cells
  call i32 (ptr, ...) @printf(ptr @format, i64 %first)
  ret i32 0
}
