// y += alpha * x.
#include <stddef.h>

void kernel(size_t length, float alpha, const float *restrict x,
            float *restrict y) {
  for (size_t i = 0; i < length; i++)
    y[i] += alpha * x[i];
}

#ifdef BENCH_DRIVER
BENCHMARK(fine, 3000) {
  size_t length = EXTENT(n * n);
  WORK(length);
  float *x = INPUT(float, length);
  float *y = OUTPUT(float, length);
  MEASURE(length, 0.7f, x, y);
}
#endif
