// A matrix product is packed through each of the standard containers.
// RUN: %compare %s -std=c++20 --options='force;only-func=product' | FileCheck %s
#include "harness.h"
#include <array>
#include <span>
#include <vector>

using Vector = std::vector<float>;
using Square = std::array<std::array<float, 37>, 37>;

class Matrix {
  size_t width;
  Vector cells;

public:
  PLAIN Matrix(size_t n) : width(n) {
    float *values = floats(n * n);
    cells.assign(values, values + n * n);
  }
  size_t size() const { return width; }
  Vector &flat() { return cells; }
  float &operator()(size_t i, size_t j) { return cells[i * width + j]; }
  float operator()(size_t i, size_t j) const { return cells[i * width + j]; }
};

KERNEL void vector_product(int n, Vector &c, const Vector &a, const Vector &b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void array_product(Square &c, const Square &a, const Square &b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < b.size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void span_product(size_t n, std::span<float> c, std::span<const float> a, std::span<const float> b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (size_t i = 0; i < n; i++) {
    auto row = c.subspan(i * n, n);
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < row.size(); j++)
        row[j] += a[i * n + k] * b[k * n + j];
  }
}

KERNEL void class_product(Matrix &c, const Matrix &a, const Matrix &b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c.size(); j++) {
      float sum = 0;
      for (size_t k = 0; k < a.size(); k++)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}

KERNEL void range_product(Vector &out, const Vector &in, const Vector &weights) {
  const float *window = in.data();
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: kept results in vector registers
  for (float &result : out) {
    const float *sample = window++;
    float sum = 0;
    for (float weight : weights)
      sum += weight * *sample++;
    result = sum;
  }
}

#define MATRICES(name, call)                                                                       \
  CASE(name) EACH(n, 0, 1, 9, 37) {                                                                \
    Matrix c(n), a(n), b(n);                                                                       \
    call, SHOW(c.flat().data(), n * n);                                                            \
  }

PLAIN int main() {
  // CHECK: vector: new code
  MATRICES("vector", vector_product(n, c.flat(), a.flat(), b.flat()))
  // CHECK: span: new code
  MATRICES("span", span_product(n, c.flat(), a.flat(), b.flat()))
  // CHECK: class: new code
  MATRICES("class", class_product(c, a, b))
  // CHECK: same object: fallback
  MATRICES("same object", class_product(c, c, b))
  // CHECK: range-for: new code
  MATRICES("range-for", range_product(c.flat(), Matrix(n + 3).flat(), Matrix(3).flat()))
  // CHECK: array: new code
  CASE("array") {
    auto square = [] { return (Square *)floats(37 * 37); };
    Square *c = square();
    array_product(*c, *square(), *square()), SHOW(c, 1);
  }
}
