// An update whose order is free is marked on its read and its write.
// RUN: %to-ssa %s | %model | FileCheck %s

// CHECK-LABEL: Function: sum
// CHECK: [Reduction Type: +]
// CHECK-NEXT: MemRef_total[0]
// CHECK-NEXT: MustWriteAccess := [Reduction Type: +]
void sum(long n, int *restrict total, int *restrict a) {
  for (long i = 0; i < n; i++)
    *total += a[i];
}

// CHECK-LABEL: Function: parity
// CHECK: [Reduction Type: ^]
// CHECK-NEXT: MemRef_total[0]
// CHECK-NEXT: MustWriteAccess := [Reduction Type: ^]
void parity(long n, int *restrict total, int *restrict a) {
  for (long i = 0; i < n; i++)
    *total ^= a[i];
}

// CHECK-LABEL: Function: exact_floats
// CHECK: MemRef_total[0]
// CHECK-NEXT: MustWriteAccess := [Reduction Type: NONE]
void exact_floats(long n, float *restrict total, float *restrict a) {
  for (long i = 0; i < n; i++)
    *total += a[i];
}

// CHECK-LABEL: Function: loose_floats
// CHECK: [Reduction Type: *]
// CHECK-NEXT: MemRef_total[0]
// CHECK-NEXT: MustWriteAccess := [Reduction Type: *]
void loose_floats(long n, float *restrict total, float *restrict a) {
#pragma clang fp reassociate(on)
  for (long i = 0; i < n; i++)
    *total *= a[i];
}
