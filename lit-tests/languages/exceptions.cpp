// If .at() could throw, the original loop runs: it throws at the same element, after the same
// writes, and the clean-ups run.
// RUN: %compare %s --options='force;only-func=product' | FileCheck %s
#include "harness.h"
#include <stdexcept>
#include <vector>

using Vector = std::vector<double>;

struct Farewell {
  ~Farewell() { puts("cleaned up"); }
};

KERNEL void product(size_t n, Vector &c, const Vector &a, const Vector &b) {
  // CHECK: optimized: packed operands
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * b.at(k * n + j);
}

KERNEL void product_with_invokes(size_t n, Vector &c, const Vector &a, const Vector &b) {
  Farewell farewell;
  Vector copy = b;
  // CHECK: optimized: packed operands
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < n; k++)
        sum += a.at(i * n + k) * copy.at(k * n + j);
      c.at(i * n + j) = sum;
    }
}

PLAIN Vector filled(size_t count) {
  double *values = doubles(count);
  return Vector(values, values + count);
}

PLAIN void run(decltype(product) kernel, size_t n, size_t in_c, size_t in_a, size_t in_b) {
  Vector c = filled(in_c), a = filled(in_a), b = filled(in_b);
  try {
    kernel(n, c, a, b);
  } catch (const std::out_of_range &error) {
    printf("threw %s\n", error.what());
  }
  SHOW(c.data(), in_c);
}

PLAIN int main() {
  // CHECK: fits: new code
  CASE("fits") EACH(n, 0, 1, 9, 25) run(product, n, n * n, n * n, n * n);
  // CHECK: short result: fallback
  // CHECK-NEXT: threw
  CASE("short result") run(product, 9, 80, 81, 81);
  // CHECK: short left: fallback
  // CHECK-NEXT: threw
  CASE("short left") run(product, 9, 81, 40, 81);
  // CHECK: fits with invokes: new code
  // CHECK-NEXT: cleaned up
  CASE("fits with invokes") EACH(n, 0, 1, 9, 25) run(product_with_invokes, n, n * n, n * n, n * n);
  // CHECK: short right: fallback
  // CHECK-NEXT: cleaned up
  // CHECK-NEXT: threw
  CASE("short right") run(product_with_invokes, 9, 81, 81, 80);
}
