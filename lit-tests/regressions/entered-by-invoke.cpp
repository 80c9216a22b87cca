// With constant bounds a loop has no guard, so the call before it may lead straight to its header.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

struct Noisy {
  PLAIN ~Noisy() { puts("gone"); }
};

PLAIN int first(int value) {
  if (value < 0)
    throw value;
  return value;
}

KERNEL void fill(int *a, int start) {
  Noisy noisy;
  int value = first(start);
  for (int j = 0; j < 100; j++)
    for (int i = 0; i < 100; i++)
      a[i * 100 + j] += value;
}

PLAIN int main() {
  int *a = ints(10000);
  // CHECK: fill: new code
  CASE("fill") fill(a, 3), SHOW(a, 10000);
}
