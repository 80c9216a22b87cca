// The min-plus product on flat vectors, with std::min.
#include "staging.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

[[gnu::noinline]] void min_plus(std::size_t n, const std::vector<float> &a,
                                const std::vector<float> &b,
                                std::vector<float> &c) {
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < n; ++j) {
      float best = std::numeric_limits<float>::infinity();
      for (std::size_t k = 0; k < n; ++k)
        best = std::min(best, a[i * n + k] + b[k * n + j]);
      c[i * n + j] = best;
    }
}

extern "C" void kernel(int n, const float *a, const float *b, float *c) {
  static auto &first = input<std::vector<float>>(a, n * n);
  static auto &second = input<std::vector<float>>(b, n * n);
  static auto &both = output<std::vector<float>>(c, n * n);
  min_plus(n, first, second, both);
}
