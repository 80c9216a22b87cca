// Transposes a matrix into another.
#include <stddef.h>

void kernel(size_t rows, size_t cols, const float *in, float *out) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < cols; j++)
      out[j * rows + i] = in[i * cols + j];
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 4000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  float *in = INPUT(float, rows * cols);
  float *out = OUTPUT(float, rows * cols);
  MEASURE(rows, cols, in, out);
}
#endif
