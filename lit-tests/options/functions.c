// Functions are chosen by regular expressions.
// RUN: %to-ssa %s > %t.ll
// RUN: %regenerate -polly-only-func='^blur,edge' -polly-ignore-func=slow %t.ll \
// RUN:   | FileCheck %s --implicit-check-not=polly.merge_new_and_old:
// RUN: not %regenerate -polly-only-func='(' %t.ll 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: '(' in only-func or ignore-func is not a regular expression

#define CLEAR(name) void name(long n, int *a) { for (long i = 0; i < n; i++) a[i] = 0; }

// CHECK-LABEL: @blur_fast(
// CHECK: polly.merge_new_and_old:
CLEAR(blur_fast)
// CHECK-LABEL: @blur_slow(
CLEAR(blur_slow)
// CHECK-LABEL: @unblur(
CLEAR(unblur)
// CHECK-LABEL: @find_edges(
// CHECK: polly.merge_new_and_old:
CLEAR(find_edges)
