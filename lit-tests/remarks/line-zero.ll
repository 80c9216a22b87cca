; Where LLVM has merged the line of a latch or of the culprit away, another line of the loop stands in.
; RUN: %opt -disable-output '-passes=polly-codegen<force>' %remarks %s 2>&1 | FileCheck %s
; CHECK: remark: merged.c:7:3: not optimized (unsupported): the call to 'grid::report(int)'

declare void @_ZN4grid6reportEi(i32)

define void @merged(i64 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @_ZN4grid6reportEi(i32 0), !dbg !5
  %next = add nsw i64 %i, 1, !dbg !6
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %exit, !dbg !5
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "merged.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "merged", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 0, scope: !3)
!6 = !DILocation(line: 7, column: 3, scope: !3)
