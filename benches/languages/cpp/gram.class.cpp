// G = X^T * X on a matrix class.
#include "matrix.h"
#include "staging.h"

#include <cstddef>

[[gnu::noinline]] void gram(const Matrix<double> &x, Matrix<double> &g) {
  for (std::size_t i = 0; i < x.cols(); ++i)
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = 0;
      for (std::size_t r = 0; r < x.rows(); ++r)
        sum += x(r, i) * x(r, j);
      g(i, j) = sum;
      g(j, i) = sum;
    }
}

extern "C" void kernel(int rows, int cols, const double *x, double *g) {
  static auto &samples = input<Matrix<double>>(x, rows, cols);
  static auto &products = output<Matrix<double>>(g, cols, cols);
  gram(samples, products);
}
