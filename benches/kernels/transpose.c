// Transposes a matrix into another.
#include <stddef.h>

void kernel(size_t rows, size_t cols, const float *in, float *out) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < cols; j++)
      out[j * rows + i] = in[i * cols + j];
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 4000) {
  float *in = INPUT(float, n * n);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, in, out);
}
#endif
