// A parameter beats a flag, and a flag the environment.
// RUN: %to-ssa %s > %t.ll
// RUN: env POLLY_RS_OPTIONS=force %opt -S -passes=polly-codegen %t.ll | FileCheck %s --check-prefix=NEW
// RUN: env POLLY_RS_OPTIONS=force %opt -S -passes=polly-codegen -polly-rs=no-force %t.ll | FileCheck %s --check-prefix=OLD
// RUN: %opt -S -passes='polly-codegen<force>' -polly-rs=no-force %t.ll | FileCheck %s --check-prefix=NEW
// RUN: %opt -S -passes=polly-codegen -polly-process-unprofitable %t.ll | FileCheck %s --check-prefix=NEW
// NEW: polly.merge_new_and_old
// OLD-NOT: polly.

// RUN: not %opt -disable-output -passes='polly-codegen<froce>' %t.ll 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: {{.*}} unknown option 'froce'; the options are force, no-opt,
// RUN: not %opt -disable-output -passes='polly-codegen<no-allow-nonaffine>' %t.ll 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: error: {{.*}} give it in -polly-rs= or POLLY_RS_OPTIONS

void clear(long n, int *a) {
  for (long i = 0; i < n; i++)
    a[i] = 0;
}

// LLVM cuts a pipeline at each comma, also inside parameters.
// RUN: %to-ssa %S/../remarks/Inputs/product.c > %t.product.ll
// RUN: %opt -passes='polly-codegen<tile-sizes=4,5,6;force>,instsimplify' %remarks -disable-output %t.product.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COMMAS
// COMMAS: optimized: tiled (4 x 5 x 6)
// RUN: not %opt -passes='polly-codegen<tile-sizes=4,instsimplify' -disable-output %t.product.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNCLOSED
// UNCLOSED: 'polly-codegen<tile-sizes=4' lacks its '>'
