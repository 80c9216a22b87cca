// Affine conditions become parts of domains.
// RUN: %to-ssa %s | %model | FileCheck %s

// CHECK-LABEL: Function: band
// CHECK: { Stmt_if_then[i0] : i0 >= low and 0 <= i0 < high and i0 < n }
void band(long n, long low, long high, float *a) {
  for (long i = 0; i < n; i++)
    if (i >= low && i < high)
      a[i] = 0;
}

// CHECK-LABEL: Function: every_fourth
// CHECK: { Stmt_if_then[i0] : (-1 + i0) mod 4 = 0 and 0 <= i0 <= 99 }
void every_fourth(float *a) {
  for (long i = 0; i < 100; i++)
    if (i % 4 == 1)
      a[i] = 0;
}

// CHECK-LABEL: Function: cases
// CHECK: { Stmt_sw_bb[i0] : 3 <= i0 <= 4 }
// CHECK: { Stmt_sw_default[i0] : 0 <= i0 <= 99 and (i0 >= 5 or i0 <= 2) }
void cases(float *a) {
  for (long i = 0; i < 100; i++)
    switch (i) {
    case 3:
    case 4:
      a[i] = 1;
      break;
    default:
      a[i] = 2;
    }
}

// CHECK-LABEL: Function: shorter
// CHECK: { Stmt_for_body3[i0, i1] : i0 < n and 0 <= i1 < i0 and i1 < m }
void shorter(long n, long m, float *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < __builtin_elementwise_min(i, m); j++)
      a[j] = 0;
}
