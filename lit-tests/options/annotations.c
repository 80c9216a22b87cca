// Options on a function beat all others, and stay with its loops when it is inlined.
// DEFINE: %{remarks} = %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics -S -emit-llvm %s
// RUN: %{remarks} -o %t.ll 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=remark:
// RUN: env POLLY_RS_OPTIONS=force %{remarks} -o - 2> /dev/null | FileCheck %s --check-prefix=FORCED
// RUN: env POLLY_RS_OPTIONS=off %{remarks} -o - 2> /dev/null | FileCheck %s --check-prefix=OFF

// RUN: not %{remarks} -o %t.ll -DWRONG='"polly-rs:froce"' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: polly-rs: in the annotation of 'mistaken': unknown option 'froce'; the options are force, {{.*}} off,
// RUN: not %{remarks} -o %t.ll -DWRONG='"polly-rs:tile-sizes=x"' 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: error: {{.*}} 'mistaken': option 'tile-sizes' takes a positive number
// RUN: not %{remarks} -o %t.ll -DWRONG='"polly-rs:ignore-aliasing"' 2>&1 | FileCheck %s --check-prefix=MODEL
// MODEL: error: {{.*}} 'mistaken': option 'ignore-aliasing' changes the model
// RUN: %{remarks} -o %t.ll -DWRONG='"another-tool:froce"'
#ifdef WRONG
__attribute__((annotate(WRONG))) void mistaken(void) {}
#endif

#define MATRICES long n, float *restrict c, float *a, float *b
#define PRODUCT \
  for (long i = 0; i < n; i++) \
    for (long j = 0; j < n; j++) \
      for (long k = 0; k < n; k++) \
        c[i * n + j] += a[i * n + k] * b[k * n + j]

// CHECK: :[[@LINE+3]]:{{.*}} remark: optimized
// FORCED: define internal {{.*}} @plain.polly
// OFF-NOT: @plain.polly
void plain(MATRICES) { PRODUCT; }

// CHECK: :[[@LINE+1]]:{{.*}} remark: not optimized (unprofitable): the option 'off' is set
__attribute__((annotate("polly-rs:off"), always_inline)) static void spared(MATRICES) { PRODUCT; }

// RUN: env POLLY_RS_OPTIONS=force %{remarks} -o - 2> /dev/null | not grep -E '(spared|caller).polly'
void caller(MATRICES) { spared(n, c, a, b); }

// CHECK: :[[@LINE+2]]:{{.*}} remark: not optimized (unprofitable): it holds an inlined function that is annotated
void repeater(MATRICES) {
  for (long round = 0; round < n; round++) {
    spared(n, c, a, b);
    // CHECK: :[[@LINE+1]]:{{.*}} remark: optimized
    PRODUCT;
  }
}

__attribute__((annotate("polly-rs:no-off"), annotate("polly-rs:force;no-opt"))) void single(long n, float *a) {
  // CHECK: :[[@LINE+3]]:{{.*}} remark: optimized: regenerated in the original order
  // OFF: define internal {{.*}} @single.polly
  // OFF-NOT: define internal {{.*}} @plain.polly
  for (long i = 0; i < n; i++)
    a[i] *= 2;
}
