// A value from before the region is shown as a read, unless a flag says not to. It needs no slot.
// RUN: %to-ssa %s > %t.ll
// RUN: %model %t.ll | FileCheck %s
// RUN: %model %t.ll -polly-analyze-read-only-scalars=false \
// RUN:   | FileCheck %s --check-prefix=HIDDEN --implicit-check-not=MemRef_factor
// RUN: %regenerate %t.ll | FileCheck %s --check-prefix=IR --implicit-check-not=alloca

// CHECK: ReadAccess := [Reduction Type: NONE] [Scalar: 1]
// CHECK-NEXT: -> MemRef_factor[] }
// HIDDEN: -> MemRef_a[i0] }
// IR: polly.stmt.for.body
// IR: fmul float %{{.*}}, %factor
void scale(long n, float factor, float *a) {
  for (long i = 0; i < n; i++)
    a[i] *= factor;
}
