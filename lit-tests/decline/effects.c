// What has effects that the model cannot describe is declined at its line.
// RUN: %to-ssa %s -gline-tables-only | %regenerate %remarks 2>&1 > /dev/null | FileCheck %s

void unknown(void);

void call(long n, int *a) {
  for (long i = 0; i < n; i++) {
    // CHECK: effects.c:[[#@LINE+1]]:{{.*}} (unsupported): the call to 'unknown' may have side effects
    unknown();
    a[i] = 0;
  }
}

void device(long n, volatile int *a) {
  for (long i = 0; i < n; i++)
    // CHECK: effects.c:[[#@LINE+1]]:{{.*}} a volatile or atomic access
    a[i] = 0;
}

void shared(long n, int *a) {
  for (long i = 0; i < n; i++)
    // CHECK: effects.c:[[#@LINE+1]]:{{.*}} a volatile or atomic access
    __atomic_fetch_add(a + i, 1, __ATOMIC_RELAXED);
}

void stack(long n, void **a) {
  for (long i = 0; i < n; i++)
    // CHECK: effects.c:[[#@LINE+1]]:{{.*}} an alloca takes stack space
    a[i] = __builtin_alloca(i);
}

void rounding(long n, float *a) {
#pragma STDC FENV_ACCESS ON
  // CHECK: effects.c:[[#@LINE+1]]:{{.*}} observes the floating-point environment
  for (long i = 0; i < n; i++)
    a[i] /= 3;
}
