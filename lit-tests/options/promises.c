// Each -polly-ignore flag drops its own part of the run-time check.
// RUN: %compare-bare %s --options='force;no-opt' | FileCheck %s -DALIAS=fallback -DBOUNDS=fallback -DWRAP=fallback
// RUN: %compare-bare %s --options='force;no-opt;ignore-aliasing' | FileCheck %s -DALIAS=new -DBOUNDS=fallback -DWRAP=fallback
// RUN: %compare-bare %s --options='force;no-opt;ignore-inbounds' | FileCheck %s -DALIAS=fallback -DBOUNDS=new -DWRAP=fallback
// RUN: %compare-bare %s --options='force;no-opt;ignore-integer-wrapping' | FileCheck %s -DALIAS=fallback -DBOUNDS=fallback -DWRAP=new

// RUN: %to-ssa %s | %model -polly-ignore-parameter-bounds | FileCheck %s --check-prefix=UNBOUNDED
// UNBOUNDED: Function: copy
// UNBOUNDED: {{^ *}}Context:
// UNBOUNDED-NEXT: [n] -> { : }
#include "harness.h"

KERNEL void copy(int n, int *to, int *from) {
  for (int i = 0; i < n; i++)
    to[i] = from[i];
}

KERNEL void rows(long pitch, int *a) {
  for (long i = 0; i < 3; i++)
    for (long j = 0; j < 3; j++)
      a[i * pitch + j] = j;
}

KERNEL void ring(long n, int *a) {
  unsigned char at = 0;
  for (long i = 0; i < n; i++, at++)
    if (at >= 300)
      a[at] = 0;
    else
      a[0]++;
}

PLAIN int main(void) {
  int *a = ints(9);
  // CHECK: aliasing: [[ALIAS]]
  CASE("aliasing") copy(9, a, a), SHOW(a, 9);
  // CHECK: bounds: [[BOUNDS]]
  CASE("bounds") rows(2, a), SHOW(a, 9);
  // CHECK: wrapping: [[WRAP]]
  CASE("wrapping") ring(290, a), SHOW(a, 9);
}
