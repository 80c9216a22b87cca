// Neither a real-time function nor an interrupt handler comes to allocate, even through a function that it calls.
// REQUIRES: llvm22
// DEFINE: %{build} = %new-symbols %s --options=parallel --allow='memset memcpy'
// RUN: %{build} -fsanitize=realtime -D'BEFORE=' -D'AFTER=[[clang::nonblocking]]' | FileCheck %s
// RUN: %{build} --target=riscv64-linux-gnu -march=rv64gcv -D'BEFORE=__attribute__((interrupt))' -DAFTER= | FileCheck %s
// CHECK: remark: optimized
#include "product.h"

float a[128][128], c[128][128];
int size;

__attribute__((noinline)) void mix(int n) { PRODUCT(n, c, a, a) }
__attribute__((noinline)) void fill_buffer(void) { mix(size); }
BEFORE void on_tick(void) AFTER { fill_buffer(); }
