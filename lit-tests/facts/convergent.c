// The threads of a GPU must reach a barrier together, so no check of ours may come between them.
// DEFINE: %{compile} = %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs -S -emit-llvm -o %t.ll %s
// RUN: %{compile} -DMARK=convergent 2>&1 | FileCheck %s --implicit-check-not='remark: optimized'
// RUN: %{compile} -DMARK=nothrow 2>&1 | FileCheck %s --check-prefix=PLAIN
// CHECK: the call to 'barrier' may have side effects
// PLAIN: remark: optimized

__attribute__((MARK)) void barrier(void);

void scale(long n, long stop, float *c, float *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      if (j == stop)
        barrier();
      c[j * n + i] = 2 * a[j * n + i];
    }
}
