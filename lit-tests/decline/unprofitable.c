// Without force, code that would gain nothing stays as it is, and the record says why.
// RUN: %to-ssa %s > %t.ll
// RUN: %opt -S -passes=polly-codegen -pass-remarks-output=%t.yaml < %t.ll | diff - %t.ll
// RUN: FileCheck %s < %t.yaml

// CHECK:      --- !Analysis
// CHECK-NEXT: Pass: polly-rs
// CHECK-NEXT: Name: Unprofitable
// CHECK-NEXT: Function: single
void single(long n, float *a) {
  for (long i = 0; i < n; i++)
    a[i] *= 2;
}

// CHECK:      --- !Missed
// CHECK-NEXT: Pass: polly-rs
// CHECK-NEXT: Name: Unprofitable
// CHECK-NEXT: Function: row_major
void row_major(long n, float *c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      c[i * n + j] = a[i * n + j] + b[i * n + j];
}

// CHECK:      Name: Unprofitable
// CHECK-NEXT: Function: cases
// CHECK:      its outer loop is mostly a choice among cases
#define WHEN(kind) if (which == kind) out[i] += kind * a[i];
void cases(long n, long which, float *restrict out, float *a) {
  for (long i = 0; i < n; i++) {
    WHEN(1) WHEN(2) WHEN(3) WHEN(4) WHEN(5) WHEN(6) WHEN(7) WHEN(8) WHEN(9)
    for (long j = 0; j < n; j++)
      out[i] += a[j];
  }
}
