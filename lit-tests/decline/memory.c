// Accesses that cannot be told apart beforehand are declined at their line.
// RUN: %to-ssa %s -gline-tables-only | %regenerate %remarks 2>&1 > /dev/null | FileCheck %s

void chosen(long n, int *a, int *b, int *which) {
  for (long i = 0; i < n; i++) {
    int *to = which[i] ? a : b;
    // CHECK: memory.c:[[#@LINE+1]]:{{.*}} a pointer is chosen or followed inside the loop
    to[i] = 0;
  }
}

void skipping(long n, int *a, int *steps) {
  for (long i = 0; i < n; a += steps[i++])
    // CHECK: memory.c:[[#@LINE+1]]:{{.*}} a subscript that is not affine
    *a = 0;
}

void scatter(long n, int *a, int *index) {
  for (long i = 0; i < n; i++)
    // CHECK: memory.c:[[#@LINE+1]]:{{.*}} may overlap another one; declare the pointers restrict
    a[index[i]] = 0;
}

void ragged(long n, char *restrict a, long *restrict lengths) {
  for (long i = 0; i < n; i++)
    // CHECK: memory.c:[[#@LINE+1]]:{{.*}} a subscript is not an affine function
    __builtin_memset(a, i, lengths[i]);
}

void shrinking(long *n, int *a) {
  // CHECK: memory.c:[[#@LINE+1]]:{{.*}} the loop may write a bound or pointer that it also loads
  for (long i = 0; i < *n; i++)
    a[i] = --*n;
}

void sometimes(long n, int **restrict table, int *restrict wanted, int *restrict out) {
  for (long i = 0; i < n; i++)
    if (wanted[i])
      // CHECK: memory.c:[[#@LINE+1]]:{{.*}} cannot safely be loaded before the loop
      out[i] = (*table)[i];
}
