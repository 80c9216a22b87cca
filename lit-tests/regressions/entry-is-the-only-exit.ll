; The only edge that leaves the region starts at its entry, whose branch moves when new code is joined.
; RUN: %compare-bare %s --options='force;no-opt'

@format = constant [5 x i8] c"%ld\0A\00"
declare i32 @printf(ptr, ...)
declare void @exit(i32) noreturn

define void @choose(i64 %n, i64 %m) noinline {
entry:
  %is_empty = icmp slt i64 %m, 1
  br i1 %is_empty, label %done, label %either
either:
  call i32 (ptr, ...) @printf(ptr @format, i64 %m)
  %is_one = icmp eq i64 %m, 1
  br i1 %is_one, label %stop, label %test
test:
  %ends = icmp slt i64 %n, 1
  br i1 %ends, label %stop, label %forever
forever:
  br label %forever
stop:
  %result = phi i64 [ 3, %either ], [ 5, %test ]
  call i32 (ptr, ...) @printf(ptr @format, i64 %result)
  call void @exit(i32 0)
  unreachable
done:
  ret void
}

define i32 @main() {
  call void @choose(i64 0, i64 2)
  ret i32 1
}
