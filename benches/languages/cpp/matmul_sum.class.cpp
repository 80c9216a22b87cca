// The textbook matrix product on a matrix class.
#include "matrix.h"
#include "staging.h"

#include <cstddef>

[[gnu::noinline]] void multiply(const Matrix<float> &a, const Matrix<float> &b,
                                Matrix<float> &c) {
  for (std::size_t i = 0; i < a.rows(); ++i)
    for (std::size_t j = 0; j < b.cols(); ++j) {
      float sum = 0;
      for (std::size_t k = 0; k < a.cols(); ++k)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}

extern "C" void kernel(int m, int n, int p, const float *a, const float *b,
                       float *c) {
  static auto &left = input<Matrix<float>>(a, m, p);
  static auto &right = input<Matrix<float>>(b, p, n);
  static auto &product = output<Matrix<float>>(c, m, n);
  multiply(left, right, product);
}
