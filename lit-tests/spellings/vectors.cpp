// Vectors of vectors, with their sizes as bounds and with checked access.
// RUN: %compare %s | FileCheck %s
#include "harness.h"
#include <stdexcept>
#include <vector>

using Matrix = std::vector<std::vector<int>>;

// CHECK-DAG: :[[@LINE+2]]:3: remark: optimized
KERNEL void checked(const Matrix &a, const Matrix &b, Matrix &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b[0].size(); j++)
      for (size_t k = 0; k < b.size(); k++)
        c.at(i).at(j) += a.at(i).at(k) * b.at(k).at(j);
}

// CHECK-DAG: :[[@LINE+2]]:3: remark: optimized
KERNEL void sized(const Matrix &a, const Matrix &b, Matrix &c) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a[i].size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

PLAIN Matrix matrix(int rows, int columns) {
  int *cells = ints(rows * columns);
  Matrix made;
  for (int i = 0; i < rows; i++)
    made.emplace_back(cells + i * columns, cells + (i + 1) * columns);
  return made;
}

// A byte may be part of any vector, so LLVM loads the size again after each row.
// CHECK-DAG: :[[@LINE+2]]:3: remark: optimized
KERNEL void ranks(const std::vector<int> &values, unsigned char *out) {
  for (size_t i = 0; i < values.size(); i++) {
    float rank = 0;
    for (size_t j = 0; j < values.size(); j++)
      rank = rank * 0.5f + (values[j] < values[i]);
    out[i] = 100 * rank;
  }
}

PLAIN void run(decltype(checked) product, const Matrix &a, const Matrix &b, Matrix c) {
  try {
    product(a, b, c);
  } catch (const std::out_of_range &error) {
    puts(error.what());
  }
  for (auto &row : c)
    SHOW(row.data(), row.size());
}

PLAIN int main() {
  Matrix a = matrix(5, 9), b = matrix(9, 17), c = matrix(5, 17);
  // CHECK: checked: new code
  CASE("checked") run(checked, a, b, c);
  // CHECK: throws half way: fallback
  CASE("throws half way") a[3].pop_back(), run(checked, a, b, c);
  // CHECK: too few rows: fallback
  CASE("too few rows") c.pop_back(), run(checked, a, b, c);
  // CHECK: ranks: new code
  CASE("ranks") {
    unsigned char out[17];
    ranks(b[2], out), SHOW(out, 17);
  }
  // CHECK: sized: new code
  CASE("sized") run(sized, a, b, c);
  // CHECK: jagged: fallback
  CASE("jagged") c[4].pop_back(), run(sized, a, b, c);
  // CHECK: an empty row: fallback
  CASE("an empty row") a[2].clear(), run(sized, a, b, c);
}
