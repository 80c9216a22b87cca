// Counters start at 0 and step by 1 in the model, whatever they do in the source.
// RUN: %to-ssa %s | %model | FileCheck %s

// CHECK-LABEL: Function: triangle
// CHECK: { Stmt_for_body3[i0, i1] : i0 >= 0 and 0 <= i1 < n - i0 }
// CHECK: { Stmt_for_body3[i0, i1] -> [i0, i1] }
// CHECK: -> MemRef_a[i0 + i1] }
void triangle(long n, float *a) {
  for (long i = 0; i < n; i++)
    for (long j = i; j < n; j++)
      a[j] = i;
}

// CHECK-LABEL: Function: downward_by_three
// CHECK: { Stmt_for_body[i0] : i0 >= 0 and 3i0 < n }
// CHECK: -> MemRef_a[n - 3i0] }
void downward_by_three(long n, float *a) {
  for (long i = n; i > 0; i -= 3)
    a[i] = 0;
}
