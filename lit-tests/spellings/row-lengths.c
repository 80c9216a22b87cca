// Lengths that are stored beside their rows are taken to be equal. The scan stops at the first that
// is not, and loads nothing that the original would not.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

struct Row {
  int *cells;
  long length;
};

PLAIN __attribute__((noreturn)) void out_of_range(long at) { printf("no cell %ld\n", at), exit(3); }

static int *at(struct Row *row, long j) {
  if (j >= row->length)
    out_of_range(j);
  return row->cells + j;
}

KERNEL void checked(long n, struct Row *c, struct Row *a, struct Row *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int sum = 0;
      for (long k = 0; k < n; k++)
        sum += *at(a + i, k) * *at(b + k, j);
      *at(c + i, j) = sum;
    }
}

KERNEL void bounded(long n, int *sums, struct Row *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < a[i].length; j++)
      sums[j] = 3 * sums[j] + a[i].cells[j];
}

enum { N = 11 };

PLAIN struct Row *table(int count, int length) {
  struct Row *rows = guarded(count * sizeof *rows);
  for (int i = 0; i < count; i++)
    rows[i] = (struct Row){ints(length), length};
  return rows;
}

PLAIN void show(struct Row *rows) {
  for (int i = 0; i < N; i++)
    SHOW(rows[i].cells, rows[i].length);
}

PLAIN int main(void) {
  struct Row *a = table(N, N), *b = table(N, N + 2), *c = table(N, N);
  int *sums = ints(N);
  // CHECK: equal: new code
  CASE("equal") EACH(n, 1, 2, N) checked(n, c, a, b), show(c);
  // CHECK: all too short: fallback
  CASE("all too short") checked(N, table(N, N - 1), a, b);
  // CHECK: last too short: fallback
  // CHECK-NEXT: no cell 4
  CASE("last too short") b[N - 1].length = 4, checked(N, c, a, b);
  // CHECK: one shorter, but long enough: fallback
  CASE("one shorter, but long enough") b[5].length = N, checked(N, c, a, b), show(c);
  // CHECK: fails before the table ends: fallback
  CASE("fails before the table ends") a = table(3, N), a[2].length = 1, checked(N, c, a, b);
  // CHECK: fails at once: fallback
  CASE("fails at once") checked(N, forbidden(), table(1, 0), forbidden());
  // CHECK: fails before the results: fallback
  CASE("fails before the results") b[7].length = 0, checked(N, forbidden(), a, b);
  // CHECK: writes a length: fallback
  CASE("writes a length") c[0].cells = (int *)&a[3].length, a[0].cells[0] = 0, checked(1, c, a + 3, b), SHOW(&a[3].length, 1);

  // CHECK: bounded: new code
  CASE("bounded") EACH(n, 1, N) bounded(n, sums, a), SHOW(sums, N);
  // CHECK: jagged: fallback
  CASE("jagged") a[N - 1].length = 2, bounded(N, sums, a), SHOW(sums, N);
}
