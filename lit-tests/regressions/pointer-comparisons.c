// A pointer at a constant offset is no constant, whatever the sign of the offset.
// RUN: %compare %s | FileCheck %s
// RUN: %compare-bare %s --options='force;no-opt' | FileCheck %s
#include "harness.h"

KERNEL void down(int *to, int *from, int *start) {
  if (from <= start)
    return;
  *from-- = 7;
  while (start < from)
    *to-- = *from--;
}

KERNEL void up(int *to, int *from, int *end) {
  if (end - 2 <= from - 1)
    return;
  for (; from < end - 2; from++)
    *to++ = *from + from[2];
}

PLAIN int main(void) {
  // CHECK: down: new code
  CASE("down") EACH(n, 0, 1, 2, 3, 20) {
    int *to = ints(32), *from = ints(32);
    down(to + 31, from + 1 + n, from + 1), SHOW(to, 32), SHOW(from, 32);
  }
  // CHECK: up: new code
  CASE("up") EACH(n, 0, 1, 2, 3, 4, 20) {
    int *to = ints(32), *from = ints(32);
    up(to, from + 2, from + 2 + n), SHOW(to, 32);
  }
}
