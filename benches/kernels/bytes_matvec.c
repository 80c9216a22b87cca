// A matrix of signed bytes times a vector of them.
#include <stdint.h>

void kernel(int rows, int columns, const int8_t *matrix, const int8_t *in,
            int32_t *out) {
  for (int i = 0; i < rows; i++) {
    int32_t sum = 0;
    for (int k = 0; k < columns; k++)
      sum += matrix[i * columns + k] * in[k];
    out[i] = sum;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 2000) {
  size_t rows = EXTENT(n), columns = EXTENT(n);
  WORK(rows * columns);
  void *matrix = INPUT(uint8_t, rows * columns), *in = INPUT(uint8_t, columns);
  int32_t *out = OUTPUT(int32_t, rows);
  MEASURE(rows, columns, matrix, in, out);
}
#endif
