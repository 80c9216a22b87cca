// The textbook matrix product on flat vectors.
#include "staging.h"

#include <vector>

[[gnu::noinline]] void multiply(int m, int n, int p,
                                const std::vector<float> &a,
                                const std::vector<float> &b,
                                std::vector<float> &c) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < p; ++k)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

extern "C" void kernel(int m, int n, int p, const float *a, const float *b,
                       float *c) {
  static auto &left = input<std::vector<float>>(a, m * p);
  static auto &right = input<std::vector<float>>(b, p * n);
  static auto &product = output<std::vector<float>>(c, m * n);
  multiply(m, n, p, left, right, product);
}
