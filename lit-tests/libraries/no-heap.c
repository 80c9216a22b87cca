// Where there may be no allocator, the product packs its operands on the stack, in at most 32 KiB.
// RUN: %compare %s --options='force;no-heap;verify' -march=native | FileCheck %s
// RUN: %compare %s --options=force -fno-builtin | FileCheck %s

// DEFINE: %{small} = -DKERNELS_ONLY -Werror -Wframe-larger-than=32000
// DEFINE: %{alone} = %new-symbols %s %{small} --allow='memset memcpy'
// RUN: %{alone} --options=no-heap -march=native | FileCheck %s --check-prefix=PACKED
// RUN: %{alone} --options=parallel -fno-builtin-malloc | FileCheck %s --check-prefix=PACKED
// RUN: %{alone} --options=parallel -fno-builtin-free | FileCheck %s --check-prefix=PACKED
// RUN: %{alone} --options=parallel -DOWN_ALLOCATOR | FileCheck %s --check-prefix=PACKED
// RUN: %{alone} --options=parallel -DOWN_VARIABLE | FileCheck %s --check-prefix=PACKED
// RUN: %new-symbols %s %{small} --options=parallel -ffreestanding -march=native | FileCheck %s --check-prefix=PACKED
// PACKED: optimized: {{.*}}packed

// Where frames must be smaller than that, it is not packed.
// RUN: %new-symbols %s -DKERNELS_ONLY -Werror -Wframe-larger-than=2048 --options=no-heap --allow='memset memcpy' \
// RUN:   | FileCheck %s --check-prefix=SMALL --implicit-check-not=packed
// SMALL: remark: optimized
#include "product.h"

#ifdef OWN_ALLOCATOR
void *malloc(__SIZE_TYPE__ bytes) { return 0; }
#endif
#ifdef OWN_VARIABLE
__attribute__((used)) static int unrelated __asm__("free");
#endif

// CHECK: optimized: {{.*}}packed
__attribute__((noinline)) void product(int n, double c[n][n], double a[n][n], double b[n][n]) { PRODUCT(n, c, a, b) }

#ifndef KERNELS_ONLY
#include "harness.h"

PLAIN int main(void) {
  // CHECK: sizes: new code
  CASE("sizes") EACH(n, 1, 7, 33, 64, 129, 301) {
    double *c = doubles(n * n);
    product(n, (void *)c, (void *)doubles(n * n), (void *)doubles(n * n)), SHOW(c, n * n);
  }
}
#endif
