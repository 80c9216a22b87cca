// A file from before a region grew, or a loop in it was understood, still imports.
// RUN: %compare-bare %s --options='import-jscop=%S/Inputs/first-release' | FileCheck %s --check-prefixes=CHECK,OLD
// OLD-DAG: as {{.*}}skip___%for.body
// OLD-DAG: as {{.*}}stepped___%for.cond
// RUN: %to-ssa %s | %opt -disable-output -passes='print<polly-ast><import-jscop=%S/Inputs/first-release>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRINTED --implicit-check-not=Invalid
// PRINTED: Region: %for.body---%for.cond

// A new file describes the whole.
// RUN: rm -rf %t && mkdir %t
// RUN: %to-ssa %s | %opt -disable-output -passes='polly-export-jscop<jscop-dir=%t>'
// RUN: %compare-bare %s --options='import-jscop=%t' | FileCheck %s --check-prefixes=CHECK,NEW
// NEW: as {{.*}}skip___%for.cond---
#include "harness.h"

KERNEL void skip(long n, float *c, float *x) {
  for (long i = 0; i < n; i++)
    if (x[i] != 0)
      for (long j = 0; j < n; j++)
        c[j] += x[i];
}

KERNEL void stepped(long n, long step, float *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j += step)
      c[i] += j;
}

PLAIN int main(void) {
  float *c = floats(9), x[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  // CHECK: main: new code
  skip(9, c, x), stepped(9, 2, c), SHOW(c, 9);
}
