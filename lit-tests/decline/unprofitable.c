// Without force, code that would gain nothing stays as it is, and the record says why.
// RUN: %to-ssa %s > %t.ll
// RUN: %opt -S -passes=polly-codegen -pass-remarks-output=%t.yaml < %t.ll | diff - %t.ll
// RUN: FileCheck %s < %t.yaml

// CHECK:      --- !Missed
// CHECK-NEXT: Pass: polly-rs
// CHECK-NEXT: Name: Unprofitable
// CHECK-NEXT: Function: single
void single(long n, float *a) {
  for (long i = 0; i < n; i++)
    a[i] *= 2;
}

// CHECK:      Name: Unprofitable
// CHECK-NEXT: Function: row_major
void row_major(long n, float *c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] = a[i * n + j] + b[i * n + j];
}
