// The check must not read a table of rows that only a branch on data leads to.
// RUN: %compare %s | FileCheck %s
// CHECK: a pointer is chosen or followed
#include "harness.h"

KERNEL void add_chosen(long n, long m, int *sums, const int *chosen, int **rows) {
  for (long i = 0; i < n; i++)
    sums[i] *= 3;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (chosen[j])
        sums[i] += rows[j][i];
}

PLAIN int main(void) {
  CASE("short table") {
    int *sums = ints(64), *chosen = guarded(64 * sizeof(int)), **rows = guarded(sizeof *rows);
    chosen[0] = 1, rows[0] = ints(64);
    add_chosen(64, 64, sums, chosen, rows), SHOW(sums, 64);
  }
  CASE("no table") {
    int *sums = ints(64);
    add_chosen(64, 64, sums, guarded(64 * sizeof(int)), NULL), SHOW(sums, 64);
  }
}
