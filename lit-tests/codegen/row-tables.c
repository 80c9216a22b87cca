// Rows of tables pass the check in any order, and only if no written row meets another row.
// RUN: %compare %s | FileCheck %s -DMANY='new code'
// RUN: %compare %s --options='force;no-heap' | FileCheck %s -DMANY=fallback
#include "harness.h"

KERNEL void blend(long n, long m, int **c, int **a, int **b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      c[i][j] = 3 * c[i][j] + a[i][j] - b[n - 1 - i][j];
}

enum { M = 5, MOST = 400 };
static int *cells, *rows[3 * MOST];

// The row in place r of all three tables lies (first + r * step) % (3 * n) rows into the cells.
PLAIN void lay_out(long n, long first, long step) {
  cells = ints(3 * n * M);
  for (long r = 0; r < 3 * n; r++)
    rows[r] = cells + (first + r * step) % (3 * n) * M;
}

PLAIN void run(long n) { blend(n, M, rows, rows + n, rows + 2 * n), SHOW(cells, 3 * n * M); }

PLAIN int main(void) {
  // CHECK: upward: new code
  CASE("upward") EACH(n, 1, 2, MOST) lay_out(n, 0, 1), run(n);
  // CHECK: downward: new code
  CASE("downward") EACH(n, 1, 2, MOST) lay_out(n, 3 * n - 1, 3 * n - 1), run(n);
  // CHECK: in turns: new code
  CASE("in turns") {
    lay_out(MOST, 0, 1);
    for (long r = 0; r < 3 * MOST; r++)
      rows[r] = cells + (r % MOST * 3 + r / MOST) * M;
    run(MOST);
  }
  // CHECK: shuffled: new code
  CASE("shuffled") EACH(n, 4, 9, 40) lay_out(n, 3, 7), run(n);
  // CHECK: many shuffled: [[MANY]]
  CASE("many shuffled") lay_out(MOST, 3, 517), run(MOST);
  // CHECK: far apart: new code
  CASE("far apart") {
    int on_stack[M] = {1, 2, 3};
    static int in_data[M];
    lay_out(40, 3, 7), rows[5] = on_stack, rows[50] = in_data, run(40), SHOW(on_stack, M);
  }
  // CHECK: read rows that meet: new code
  CASE("read rows that meet") lay_out(40, 3, 7), rows[45] = rows[47] = rows[90], run(40);

  // CHECK: one row twice: fallback
  CASE("one row twice") lay_out(40, 3, 7), rows[5] = rows[31], run(40);
  // CHECK: written and read: fallback
  CASE("written and read") lay_out(40, 3, 7), rows[119] = rows[0], run(40);
  // CHECK: by the last cell: fallback
  CASE("by the last cell") lay_out(40, 0, 1), rows[40] -= 1, run(40);
  // CHECK: by the first cell: fallback
  CASE("by the first cell") lay_out(40, 3, 7), rows[17] += 1, run(40);
}
