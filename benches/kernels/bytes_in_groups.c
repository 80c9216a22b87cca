// A quantized matrix times a vector, with a scale for each group of a run-time size.
#include <stdint.h>

void kernel(int rows, int groups, int size, const int8_t *weights,
            const float *scales, const int8_t *in, float *out) {
  for (int i = 0; i < rows; i++) {
    float total = 0;
    for (int g = 0; g < groups; g++) {
      int sum = 0;
      for (int k = 0; k < size; k++)
        sum += weights[(i * groups + g) * size + k] * in[g * size + k];
      total += sum * scales[i * groups + g];
    }
    out[i] = total;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 2000) {
  size_t rows = EXTENT(n), groups = EXTENT(at_most(n, 32)), size = EXTENT(at_most(n, 64));
  WORK(rows * groups * size);
  void *weights = INPUT(uint8_t, rows * groups * size), *in = INPUT(uint8_t, groups * size);
  float *scales = INPUT(float, rows * groups), *out = OUTPUT(float, rows);
  MEASURE(rows, groups, size, weights, scales, in, out);
}
#endif
