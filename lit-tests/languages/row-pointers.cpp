// Tables of rows are optimized when no row that is written overlaps another.
// RUN: %compare %s --options='force;only-func=product' | FileCheck %s
#include "harness.h"
#include <vector>

using Rows = std::vector<std::vector<double>>;

KERNEL void pointer_product(int n, double **c, double **a, double **b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void nested_product(Rows &c, const Rows &a, const Rows &b) {
  size_t n = c.size();
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

PLAIN double **table(int n) {
  double **rows = (double **)guarded(n * sizeof *rows);
  for (int i = 0; i < n; i++)
    rows[i * 7 % n] = doubles(n);
  return rows;
}

PLAIN Rows nested(int n) {
  Rows rows;
  for (double **row = table(n); n > (int)rows.size(); row++)
    rows.emplace_back(*row, *row + n);
  return rows;
}

PLAIN void run(int n, double **c, double **a, double **b) {
  pointer_product(n, c, a, b);
  for (int i = 0; i < n; i++)
    SHOW(c[i], n);
}

PLAIN int main() {
  // CHECK: apart: new code
  CASE("apart") EACH(n, 0, 1, 9, 25) run(n, table(n), table(n), table(n));
  double **c = table(9), **a = table(9), **b = table(9);
  // CHECK: operands shared: new code
  CASE("operands shared") a[2] = a[5], run(9, c, a, a);
  // CHECK: result row twice: fallback
  CASE("result row twice") c[1] = c[7], run(9, c, a, b);
  // CHECK: result row in an operand: fallback
  CASE("result row in an operand") b[8] = c[0], run(9, c, a, b);
  // CHECK: one cell shared: fallback
  CASE("one cell shared") c[3] = doubles(17), c[6] = c[3] + 8, run(9, c, a, b);
  // CHECK: vector of vectors: new code
  CASE("vector of vectors") EACH(n, 0, 1, 9, 25) {
    Rows result = nested(n);
    nested_product(result, nested(n), nested(n));
    for (auto &row : result)
      SHOW(row.data(), n);
  }
}
