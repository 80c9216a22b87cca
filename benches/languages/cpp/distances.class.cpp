// Euclidean distances between the rows of two matrices.
#include "matrix.h"
#include "staging.h"

#include <cmath>
#include <cstddef>

[[gnu::noinline]] void distances(const Matrix<float> &x, const Matrix<float> &y,
                                 Matrix<float> &distance) {
  for (std::size_t i = 0; i < x.rows(); ++i)
    for (std::size_t j = 0; j < y.rows(); ++j) {
      float sum = 0;
      for (std::size_t d = 0; d < x.cols(); ++d) {
        const float delta = x(i, d) - y(j, d);
        sum += delta * delta;
      }
      distance(i, j) = std::sqrt(sum);
    }
}

extern "C" void kernel(int m, int n, int dims, const float *x, const float *y,
                       float *distance) {
  static auto &from = input<Matrix<float>>(x, m, dims);
  static auto &to = input<Matrix<float>>(y, n, dims);
  static auto &result = output<Matrix<float>>(distance, m, n);
  distances(from, to, result);
}
