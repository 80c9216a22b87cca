// A quantized layer with zero points, whose results are scaled back to bytes.
#include <stdint.h>

void kernel(int rows, int columns, int depth, int in_zero, int weight_zero,
            const int8_t *in, const int8_t *weights, int8_t *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int sum = 0;
      for (int k = 0; k < depth; k++)
        sum += (in[i * depth + k] - in_zero) *
               (weights[j * depth + k] - weight_zero);
      sum >>= 11;
      out[i * columns + j] = sum < -128 ? -128 : sum > 127 ? 127 : sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 512) {
  void *in = INPUT(uint8_t, n * n);
  void *weights = INPUT(uint8_t, n * n);
  void *out = OUTPUT(uint8_t, n * n);
  MEASURE(n, n, n, -5, 3, in, weights, out);
}
#endif
