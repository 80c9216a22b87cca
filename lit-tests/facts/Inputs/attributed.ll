@cells = global [100 x i64] zeroinitializer

define void @fill() ATTRIBUTE {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i64, ptr @cells, i64 %i
  store i64 %i, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
