// Control flow that is not affine, and that no statement can hold, is declined at its line.
// RUN: %to-ssa %s -gline-tables-only | %regenerate %remarks 2>&1 > /dev/null | FileCheck %s

void search(long n, int *a) {
  // CHECK: control.c:[[#@LINE+1]]:{{.*}} the number of iterations is not an affine function
  for (long i = 0; i < n; i++) {
    if (a[i] == 0)
      break;
    a[i]--;
  }
}

void guarded(long n, int *restrict a, int *restrict wanted) {
  for (long i = 0; i < n; i++)
    // CHECK: control.c:[[#@LINE+1]]:{{.*}} a branch on data guards a loop
    if (wanted[i])
      for (long j = 0; j < n; j++)
        a[j]++;
}

void checked(long n, int *a) {
  for (long i = 0; i < n; i++) {
    // CHECK: control.c:[[#@LINE+1]]:{{.*}} an assertion, bounds check or call is under a condition that cannot be tested before the loop
    if (a[i] < 0)
      __builtin_abort();
    a[i]--;
  }
}

void forever(int *a) {
  // CHECK: control.c:[[#@LINE+1]]:{{.*}} nothing in the loop can end it
  for (;;)
    ++*a;
}

int next_row(void);

void two_ways_out(long m, int *a) {
  for (int i; (i = next_row());) {
    // CHECK: control.c:[[#@LINE+1]]:{{.*}} the loop is left for several places
    for (long j = 0; j < m; j++) {
      if (j == i)
        return;
      a[j]++;
    }
  }
}

void assembly(long n, int *a) {
  for (long i = 0; i < n; i++) {
    // CHECK: control.c:[[#@LINE+1]]:{{.*}} by a computed or asm goto
    asm goto("" :::: skip);
    a[i]++;
  skip:;
  }
}

void loud(long n, int *a) {
  // CHECK: control.c:[[#@LINE+1]]:{{.*}} whenever the loop runs {{.*}} a counter wraps or a call with side effects is reached
  for (long i = 0; i < n; i++) {
    if (i == 0)
      __builtin_printf("starting");
    a[i]++;
  }
}
