// A later region takes its bound, its base and a value from an earlier one, whichever version of each runs.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

PLAIN void pause_here(void) {}

KERNEL long stages(long n, int *a, int *b, int *c) {
  long i = 0, sum = 0;
  for (; i < n; i += 2)
    sum += a[i] += b[i];
  pause_here();
  for (long j = 0; j < i / 2; j++)
    (c + i)[-j - 1] += sum + a[j];
  return i;
}

PLAIN int main(void) {
  int *a = ints(17), *b = ints(12), *c = ints(12);
  // CHECK-COUNT-2: remark: {{.*}}optimized:
  // CHECK: both new: new code
  CASE("both new") printf("%ld\n", stages(11, a, b, c)), SHOW(a, 17), SHOW(c, 12);
  // CHECK: first old: fallback
  CASE("first old") printf("%ld\n", stages(11, a, a, c)), SHOW(a, 17), SHOW(c, 12);
  // CHECK: second old: fallback
  CASE("second old") printf("%ld\n", stages(11, a + 5, b, a)), SHOW(a, 17);
}
