; The load comes before the error block in the body, but after it in time: the call ends the
; program before the first iteration that loads.
; RUN: split-file %s %t
; RUN: %model %t/kernel.ll | FileCheck %s
; RUN: %compare-bare %t/kernel.ll --driver=%t/main.c | FileCheck %s --check-prefix=RUNS

; CHECK:      -> MemRef_source[0] }
; CHECK-NEXT: Execution Context: {{.*}} { : stop >= 20 or stop < 0 }
; CHECK:      Invalid Context:
; CHECK-NEXT: { : 0 <= stop <= 19 }

; RUNS: never stops: new code
; RUNS: null: fallback
; RUNS-NEXT: -- exit 7
; RUNS: guard page: fallback
; RUNS-NEXT: -- exit 7

;--- kernel.ll
declare void @give_up()

define void @late(i64 %stop, ptr %source, ptr noalias %out) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_late = icmp sgt i64 %i, 11
  br i1 %is_late, label %copy, label %test

copy:
  %value = load i32, ptr %source
  %cell = getelementptr i32, ptr %out, i64 %i
  store i32 %value, ptr %cell
  br label %test

test:
  %is_stop = icmp eq i64 %i, %stop
  br i1 %is_stop, label %error, label %latch

error:
  call void @give_up()
  br label %latch

latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 20
  br i1 %more, label %loop, label %done

done:
  ret void
}

;--- main.c
#include "harness.h"
void late(long stop, int *source, int *out);
void give_up(void) { exit(7); }

int main(void) {
  int *out = ints(20);
  CASE("never stops") late(20, ints(1), out), SHOW(out, 20);
  CASE("null") late(4, 0, out);
  CASE("guard page") late(11, forbidden(), out);
}
