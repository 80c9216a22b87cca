// No call that we add shows in errno, even where LLVM knows the function and holds that it cannot.
// REQUIRES: libgomp
// DEFINE: %{noisy} = --driver=%S/Inputs/noisy.c -Wl,--wrap=malloc,--wrap=free,--wrap=omp_get_max_threads -lgomp
// RUN: %compare %s %{noisy} | FileCheck %s
// RUN: %compare %s --options='force;parallel' %{noisy} | FileCheck %s
#include "harness.h"
#include "product.h"
#include <errno.h>

void *kept;

void declare_both(void) { free(kept), kept = malloc(8); }

// CHECK: optimized: packed operands
KERNEL void product(int n, float c[n][n], float a[n][n]) { PRODUCT(n, c, a, a) }

PLAIN int main(void) {
  float *c = floats(90 * 90), *a = floats(90 * 90);
  // CHECK: quiet: new code
  // CHECK-NEXT: errno 33
  CASE("quiet") errno = 33, product(90, (void *)c, (void *)a), printf("errno %d\n", errno), SHOW(c, 90 * 90);
}
