// A block is one statement for each store that shares no work with another, unless told otherwise.
// RUN: %to-ssa %s > %t.ll
// RUN: %model %t.ll | FileCheck %s --implicit-check-not=Domain --check-prefix=TWO
// RUN: %model %t.ll -polly-stmt-granularity=bb | FileCheck %s --implicit-check-not=Domain --check-prefix=ONE
// RUN: %model %t.ll -polly-stmt-granularity=store | FileCheck %s --implicit-check-not=Domain --check-prefix=THREE

// ONE: Domain
// TWO-COUNT-2: Domain
// THREE-COUNT-3: Domain
void three(long n, int *restrict a, int *restrict b, int *restrict c) {
  for (long i = 0; i < n; i++) {
    int square = a[i] * a[i];
    b[i] = square;
    c[i] = square;
    a[i] = 0;
  }
}
