; The analyses are ours, even where the host has a Polly with passes of the same names. They are
; computed once, and again after a change. Printers change nothing.
; RUN: %opt -disable-output -debug-pass-manager %s 2>&1 \
; RUN:   -passes='require<polly-detect>,require<polly-function-scops>,print<polly-function-scops>,invalidate<polly-function-scops>,require<polly-function-scops>,polly-codegen<force>,require<polly-detect>' \
; RUN:   | FileCheck %s --implicit-check-not='Running analysis: PollyRs' --implicit-check-not=polly::

; CHECK: Running pass: PollyRsPass
; CHECK: Running analysis: PollyRsDetectionAnalysis
; CHECK: Running analysis: PollyRsScopInfoAnalysis
; CHECK: Invalidating analysis: PollyRsScopInfoAnalysis
; CHECK: Running analysis: PollyRsScopInfoAnalysis
; CHECK: Invalidating analysis: PollyRsDetectionAnalysis
; CHECK: Running analysis: PollyRsDetectionAnalysis

; RUN: opt -S %s -o %t.ll
; RUN: %opt -S %s -o %t.printed.ll \
; RUN:   -passes='print<polly-detect>,print<polly-function-scops>,print<polly-dependences>,print<polly-schedule>,print<polly-ast>' \
; RUN:   | FileCheck %s --check-prefix=PRINTED
; RUN: diff %t.ll %t.printed.ll

; PRINTED: Valid Region for Scop: loop => done
; PRINTED: Stmt_loop[i0] -> MemRef_a[i0]
; PRINTED: RAW dependences
; PRINTED: schedule:
; PRINTED: for (

define void @clear(ptr %a) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %done

done:
  ret void
}
