// Each flag takes away one kind of SCoP, and no other.
// RUN: %to-ssa %s > %t.ll
// RUN: found() { echo "found:" $(%model "$@" %t.ll | sed -n 's/.*Function: //p'); }
// RUN: { found; found -polly-allow-nonaffine=false; found -polly-allow-nonaffine-branches=false; \
// RUN:   found -polly-allow-nonaffine-loops=false; found -polly-allow-nonaffine-loops; \
// RUN:   found -polly-allow-error-blocks=false; found -polly-invariant-load-hoisting=false; \
// RUN: } | FileCheck %s --match-full-lines

// CHECK:      found: subscript branch loop error bound
// CHECK-NEXT: found: branch loop error bound
// CHECK-NEXT: found: subscript loop error bound
// CHECK-NEXT: found: subscript branch error bound
// CHECK-NEXT: found: subscript branch loop nest error bound
// CHECK-NEXT: found: subscript branch loop bound
// CHECK-NEXT: found: subscript branch loop error

void subscript(int *restrict a, int *restrict b) {
  for (long i = 0; i < 9; i++)
    a[b[i]] = 0;
}

void branch(int *a) {
  for (long i = 0; i < 9; i++)
    if (a[i])
      a[i] = 1;
}

void loop(int *a) {
  for (long i = 0; i < 9; i++) {
    int x = a[i];
    while (x % 2 == 0)
      x /= 2;
    a[i] = x;
  }
}

void nest(int *a) {
  for (long i = 0; i < 9; i++) {
    int x = a[i];
    for (; x > 9; x--)
      while (x % 2 == 0)
        x /= 2;
    a[i] = x;
  }
}

void error(int *a, int debug) {
  for (long i = 0; i < 9; i++) {
    if (debug)
      __builtin_printf("here");
    a[i] = 0;
  }
}

void bound(int *a, long *n) {
  for (long i = 0; i < *n; i++)
    a[i] = 0;
}
