// Signed bytes in blocks of 32, each with a scale of its own.
#include <stdint.h>

void kernel(int rows, int columns, int blocks, const int8_t *in,
            const float *in_scales, const int8_t *weights,
            const float *weight_scales, float *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      float total = 0;
      for (int b = 0; b < blocks; b++) {
        int sum = 0;
        for (int k = 0; k < 32; k++)
          sum += in[(i * blocks + b) * 32 + k] * weights[(j * blocks + b) * 32 + k];
        total += sum * in_scales[i * blocks + b] * weight_scales[j * blocks + b];
      }
      out[i * columns + j] = total;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 384) {
  size_t blocks = (n + 31) / 32;
  void *in = INPUT(uint8_t, n * blocks * 32);
  float *in_scales = INPUT(float, n * blocks);
  void *weights = INPUT(uint8_t, n * blocks * 32);
  float *weight_scales = INPUT(float, n * blocks);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, blocks, in, in_scales, weights, weight_scales, out);
}
#endif
