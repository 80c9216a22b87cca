// What LLVM inferred of a function, and from that of its callers, is withdrawn once it calls a library.
// RUN: clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=BEFORE
// RUN: env POLLY_RS_OPTIONS=parallel %clang -O2 -S -emit-llvm %s -o - | FileCheck %s
#include "product.h"

#define APART __attribute__((noinline))
typedef float Row[128];

void inner(int n, Row *c, Row *a);

// BEFORE: Function Attrs: {{.*}}nosync{{.*}}memory(argmem
// BEFORE-NEXT: @early(
// CHECK: Function Attrs: noinline norecurse nounwind uwtable{{$}}
// CHECK-NEXT: @early(i32 noundef %0, ptr noundef %1)
APART void early(int n, Row *c) { inner(n, c, c + 128); }

// CHECK: Function Attrs: noinline norecurse nounwind uwtable{{$}}
// CHECK-NEXT: @inner(
APART void inner(int n, Row *c, Row *a) { PRODUCT(n, c, a, a) }

// CHECK: Function Attrs: noinline norecurse nounwind uwtable{{$}}
// CHECK-NEXT: @outermost(
APART void outermost(Row *c) { early(100, c); }

// CHECK: Function Attrs: {{.*}}nosync{{.*}}memory(argmem
// CHECK-NEXT: @bystander(
void bystander(float *c) { *c = 0; }
