// A scalar is expanded into a new array, which frees the schedule from it.
// RUN: rm -rf %t && mkdir -p %t/exported && cd %t && %to-ssa %s > in.ll
// RUN: %opt -disable-output -passes='polly-export-jscop<jscop-dir=exported>' in.ll
// RUN: %edit-jscop exported distributed \
// RUN:   'schedule:Stmt_produce={ Stmt_produce[i] -> [0, i] }' 'schedule:Stmt_consume={ Stmt_consume[i] -> [1, -i] }'
// RUN: %opt -disable-output -passes='polly-codegen<import-jscop=distributed>' in.ll 2>&1 | FileCheck %s --check-prefix=SCALAR
// SCALAR: distributed/kernel___{{.*}}.jscop: the schedule breaks a dependence

// RUN: %edit-jscop distributed expanded array=Squares,i32,100 \
// RUN:   'access:Stmt_produce:write:mul={ Stmt_produce[i] -> Squares[i] }' \
// RUN:   'access:Stmt_consume:read:mul={ Stmt_consume[i] -> Squares[i] }'
// RUN: %compare-bare %s --options=import-jscop=expanded | FileCheck %s

// RUN: %edit-jscop expanded late 'access:Stmt_consume:read:Squares={ Stmt_consume[i] -> Squares[i + 1] }'
// RUN: %opt -disable-output -passes='polly-codegen<import-jscop=late>' in.ll 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// UNWRITTEN: Stmt_consume reads a cell of Squares before it is written
#include "harness.h"

KERNEL void kernel(long n, int *to, int *from) {
  for (long i = 0; i < n; i++) {
    int square;
  produce:
    square = from[i] * from[i];
  consume:
    to[i] += square;
  }
}

PLAIN int main(void) {
  int *a = ints(5000), *b = ints(5000);
  // CHECK: small: new code
  CASE("small") kernel(7, a, b), SHOW(a, 5000);
  // CHECK: past its declared size: new code
  CASE("past its declared size") kernel(5000, a, b), SHOW(a, 5000);
  // CHECK: overlapping: fallback
  CASE("overlapping") kernel(7, a + 1, a), SHOW(a, 5000);
}
