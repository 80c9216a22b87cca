// A layer of a quantized network: unsigned bytes times signed ones.
#include <stdint.h>

void kernel(int rows, int columns, int depth, const uint8_t *in,
            const int8_t *weights, int *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int sum = 0;
      for (int k = 0; k < depth; k++)
        sum += in[i * depth + k] * weights[j * depth + k];
      out[i * columns + j] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 768) {
  uint8_t *in = INPUT(uint8_t, n * n);
  void *weights = INPUT(uint8_t, n * n);
  int *out = OUTPUT(int, n * n);
  MEASURE(n, n, n, in, weights, out);
}
#endif
