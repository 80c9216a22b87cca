// The new code has vectors only where the function may use them, and where they give the same bits.
// DEFINE: %{ir} = env POLLY_RS_OPTIONS=force %clang -O2 -fno-slp-vectorize -S -emit-llvm %s -o -
// DEFINE: %{some} = FileCheck %s --check-prefix=SOME
// DEFINE: %{none} = FileCheck %s --check-prefix=NONE --implicit-check-not='{{<[0-9]+ x }}'
// SOME: define internal {{.*}} @f.polly(
// SOME: {{mul.* <[0-9]+ x }}
// NONE: define internal {{.*}} @f.polly(

// RUN: %{ir} -DT=int --target=x86_64-linux-gnu -mavx2 | %{some}
// RUN: %{ir} -DT=int --target=x86_64-linux-gnu -mavx2 -mno-implicit-float | %{none}
// RUN: %{ir} -DT=int --target=x86_64-linux-gnu -mgeneral-regs-only | %{none}
// RUN: %{ir} -DT=short --target=aarch64-linux-gnu -mgeneral-regs-only | %{none}
// RUN: %{ir} -DT=short --target=riscv64-linux-gnu -march=rv64gc | %{none}
// RUN: %{ir} -DT=int --target=wasm32-wasi -mno-simd128 -fno-vectorize -mllvm -polly-rs=vectorize | %{none}

// RUN: %{ir} -DT=int --target=x86_64-linux-gnu -fno-vectorize | %{none}
// RUN: %{ir} -DT=int --target=x86_64-linux-gnu -fno-vectorize -mllvm -polly-rs=vectorize | %{some}

// NEON on ARMv7 flushes subnormal numbers.
// RUN: %{ir} -DT=float --target=armv7a-linux-gnueabihf -mfpu=neon | %{none}
// RUN: %{ir} -DT=float --target=armv7a-linux-gnueabihf -mfpu=neon -ffast-math | %{some}
// RUN: %{ir} -DT=int --target=armv7a-linux-gnueabihf -mfpu=neon | %{some}
// RUN: %{ir} -DT=float --target=aarch64-linux-gnu | %{some}
#include "product.h"

T a[128][128], c[128][128];

void f(int n) { PRODUCT(n, c, a, a) }
