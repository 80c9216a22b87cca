// Each nest of the source gets one remark, however many loops and copies it has.
// DEFINE: %{compile} = %clang -O3 -fno-caret-diagnostics -S -emit-llvm -o %t.ll %s
// RUN: %{compile} -Rpass=polly-rs -Rpass-missed=polly-rs 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=remark:
// RUN: %{compile} -Rpass-analysis=polly-rs 2>&1 | FileCheck %s --check-prefix=ANALYSIS

#define MATRICES long n, float *restrict c, float *a, float *b
#define LOOP(i) for (long i = 0; i < n; i++)
#define TERM c[i * n + j] += a[i * n + k] * b[k * n + j]
void report(void);

void single(MATRICES) {
  // ANALYSIS-DAG: :[[@LINE+1]]:{{.*}} a single loop is left to LLVM's vectorizer
  LOOP(i) c[i] = a[i] * b[i];
}

void three_loops_with_one_obstacle(MATRICES) {
  LOOP(i)
    LOOP(j)
      LOOP(k) {
        TERM;
        // CHECK: :[[@LINE+1]]:{{.*}} remark: not optimized (unsupported): the call to 'report'
        report();
      }
}

void optimized_within(MATRICES) {
  LOOP(round) {
    // CHECK: :[[@LINE+1]]:{{.*}} remark: optimized: {{.*}} (from {{[0-9]+}} iterations, {{.*}}if arrays do not overlap)
    LOOP(i)
      LOOP(j) LOOP(k) TERM;
    // ANALYSIS-DAG: :[[@LINE+1]]:{{.*}} the call to 'report'
    report();
  }
}

__attribute__((always_inline)) static void inlined(MATRICES) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: optimized
  LOOP(i) LOOP(j) LOOP(k) TERM;
}
void once(MATRICES) { inlined(n, c, a, b); }
void twice(MATRICES) { inlined(n, c, a, b), report(), inlined(n, c, b, a); }

__attribute__((always_inline)) static void fares_differently(MATRICES) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} remark: optimized
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} remark: not optimized {{.*}} for size (in its copy in 'small')
  LOOP(i) LOOP(j) LOOP(k) TERM;
}
void fast(MATRICES) { fares_differently(n, c, a, b); }
__attribute__((cold)) void small(MATRICES) { fares_differently(n, c, a, b); }
