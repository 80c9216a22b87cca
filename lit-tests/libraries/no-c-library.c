// -nostdlib does not show in the IR. The program links all the same, and without an allocator runs
// the original loops. With -ffreestanding it runs the new ones.
// REQUIRES: x86
// DEFINE: %{build} = %clang -O2 -nostdlib -static -fno-stack-protector -Rpass=polly-rs %s -o %t
// RUN: %{build} 2>&1 | FileCheck %s && %t
// RUN: env POLLY_RS_OPTIONS='trap-fallback;cpus=x86-64-v3' %{build} -ffreestanding 2>&1 | FileCheck %s && %t
// CHECK: optimized: {{.*}}packed
#include "product.h"

enum { SIZE = 150 };
int a[SIZE][SIZE], c[SIZE][SIZE];
volatile int size = SIZE;

__attribute__((noinline)) void square(int n) { PRODUCT(n, c, a, a) }

__attribute__((force_align_arg_pointer)) void _start(void) {
  enum { EXIT = 60 };
  a[3][149] = 6, a[149][5] = 7;
  square(size);
  __asm__ volatile("syscall" : : "a"(EXIT), "D"(c[3][5] != 42));
}
