; The loop fills a table, and reads through a pointer that may lie in that table. The pointer is
; null until the loop has written it, so it may be followed only once its cell is known to be safe.
; RUN: split-file %s %t
; RUN: %model %t/kernel.ll | FileCheck %s
; RUN: %compare-bare %t/kernel.ll --driver=%t/main.c | FileCheck %s --check-prefix=RUNS

; CHECK: Invariant Accesses: {
; CHECK:   -> MemRef_handle[0] }
; CHECK:   -> MemRef_target[0] }
; CHECK: Context:

; RUNS: elsewhere: new code
; RUNS: null in the table: fallback
; RUNS: guard page in the table: fallback

;--- kernel.ll
define void @publish(i64 %n, ptr %table, ptr %handle, ptr %fresh, ptr noalias %sums) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ptr, ptr %table, i64 %i
  store ptr %fresh, ptr %slot
  %target = load ptr, ptr %handle
  %value = load i64, ptr %target
  %total = add i64 %value, %i
  %sum = getelementptr i64, ptr %sums, i64 %i
  store i64 %total, ptr %sum
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}

;--- main.c
#include "harness.h"
void publish(long n, long **table, long **handle, long *fresh, long *sums);

int main(void) {
  long *table[3] = {0}, *fresh = longs(1), *other = longs(1), *sums = longs(3);
  CASE("elsewhere") publish(3, table, &other, fresh, sums), SHOW(sums, 3);
  CASE("null in the table") publish(3, table, table, fresh, sums), SHOW(sums, 3);
  table[0] = forbidden();
  CASE("guard page in the table") publish(3, table, table, fresh, sums), SHOW(sums, 3);
}
