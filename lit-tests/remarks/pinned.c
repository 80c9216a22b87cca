// A nest without a gain is told what pins its order, with the variable and the line, and what it costs.
// Each nest of a region has a verdict of its own. Asking for remarks changes no code.
// DEFINE: %{compile} = %clang -O2 -gline-tables-only -fno-caret-diagnostics -S -emit-llvm %s
// RUN: %{compile} -Rpass=polly-rs -Rpass-missed=polly-rs -o %t.ll 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=remark:
// RUN: %{compile} -o - | diff - %t.ll
// RUN: %{compile} -Rpass=polly-rs -DFOLLOW -o %t.ll 2>&1 | FileCheck %s --check-prefix=FOLLOWED

#define LOOP(i) for (long i = 0; i < n; i++)

float down_columns(long n, float *a) {
#ifdef FOLLOW
#pragma clang fp reassociate(on)
#endif
  float total = 0;
  // FOLLOWED: :[[@LINE+2]]:{{.*}} remark: optimized
  // CHECK: remark: {{.*}} the floating-point sum into 'total' (line [[@LINE+2]]) runs through all the loops, {{.*}} reassociate(on)
  LOOP(i) LOOP(j)
    total += a[j * n + i];
  return total;
}

void in_a_row(long n, float *restrict c, float *restrict d, float *a, unsigned *restrict state) {
  // CHECK: remark: {{.*}} the inner loop walks through memory in order already, {{.*}} (an estimated {{[0-9]+\.[0-9]+}} cycles an iteration)
  LOOP(i) LOOP(j)
    c[i * n + j] = 2 * a[i * n + j];
  // CHECK: remark: {{.*}} the inner loop waits for the value that its earlier iterations give to 'state' (line [[@LINE+2]])
  LOOP(i) LOOP(j)
    state[0] = state[0] * 5 + j, d[i * n + j] = state[0];
}

void scattered(long n, float *restrict y, float *a, int *where) {
  // FOLLOWED: :[[@LINE+5]]:{{.*}} remark: optimized
  // CHECK: remark: {{.*}} any two iterations may meet at an element of 'y' (line [[@LINE+5]]) {{.*}} vectorize(assume_safety)
#ifdef FOLLOW
#pragma clang loop vectorize(assume_safety)
#endif
  LOOP(i) LOOP(j)
    y[where[j * n + i]] += a[j * n + i];
}

// LLVM makes a copy of this nest for `m <= 0`, which has lost its innermost loop.
void with_an_empty_copy(long n, long m, float *restrict c, float *a, volatile float *device) {
  LOOP(i) LOOP(j) {
    float sum = 0;
    for (long k = 0; k < m; k++)
      // CHECK: remark: {{.*}} a volatile or atomic access
      sum += device[k];
    c[j * n + i] = a[j * n + i] + sum;
  }
}
