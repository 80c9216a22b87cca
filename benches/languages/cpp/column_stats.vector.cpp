// The mean and the variance of each column of a flat vector.
#include "staging.h"

#include <cstddef>
#include <vector>

[[gnu::noinline]] void column_stats(std::size_t rows,
                                    const std::vector<double> &table,
                                    std::vector<double> &mean,
                                    std::vector<double> &variance) {
  const std::size_t cols = mean.size();
  for (std::size_t j = 0; j < cols; ++j) {
    double sum = 0;
    for (std::size_t i = 0; i < rows; ++i)
      sum += table[i * cols + j];
    mean[j] = sum / rows;
    double squares = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double delta = table[i * cols + j] - mean[j];
      squares += delta * delta;
    }
    variance[j] = squares / rows;
  }
}

extern "C" void kernel(int rows, int cols, const double *table, double *mean,
                       double *variance) {
  static auto &values = input<std::vector<double>>(table, rows * cols);
  static auto &means = output<std::vector<double>>(mean, cols);
  static auto &variances = output<std::vector<double>>(variance, cols);
  column_stats(rows, values, means, variances);
}
