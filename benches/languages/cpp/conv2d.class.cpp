// Filters a padded image held in a matrix class.
#include "matrix.h"
#include "staging.h"

#include <cstddef>

[[gnu::noinline]] void convolve(const Matrix<float> &image,
                                const Matrix<float> &filter,
                                Matrix<float> &out) {
  for (std::size_t y = 0; y < out.rows(); ++y)
    for (std::size_t x = 0; x < out.cols(); ++x) {
      float sum = 0;
      for (std::size_t dy = 0; dy < filter.rows(); ++dy)
        for (std::size_t dx = 0; dx < filter.cols(); ++dx)
          sum += image(y + dy, x + dx) * filter(dy, dx);
      out(y, x) = sum;
    }
}

extern "C" void kernel(int height, int width, int size, const float *image,
                       const float *filter, float *out) {
  static auto &padded =
      input<Matrix<float>>(image, height + size - 1, width + size - 1);
  static auto &weights = input<Matrix<float>>(filter, size, size);
  static auto &result = output<Matrix<float>>(out, height, width);
  convolve(padded, weights, result);
}
