// Instrumented builds and other targets compile to valid code.
// RUN: for flags in -g --coverage -fprofile-generate -fprofile-instr-generate -fsanitize=undefined \
// RUN:     -fsanitize=thread -fsanitize-coverage=trace-pc-guard -ftrapv -fwrapv -ffast-math -flto \
// RUN:     --target=i686-linux-gnu --target=armv7a-linux-gnueabihf --target=wasm32 \
// RUN:     '--target=aarch64-linux-gnu -march=armv8-a+sve'; do \
// RUN:   echo $flags; \
// RUN:   POLLY_RS_OPTIONS=force %clang -O2 $flags -fverify-intermediate-code -S -emit-llvm %s -o %t.ll \
// RUN:     -Rpass=polly-rs -Rpass-missed=polly-rs 2> %t.remarks || exit 1; \
// RUN:   FileCheck %s --implicit-check-not='(bug)' < %t.remarks && opt -disable-output %t.ll || exit 1; \
// RUN: done
// CHECK: remark: {{.*}}optimized

void product(int n, float *c, float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
