// Layer normalization: each row to a mean of 0 and a variance of 1.
#include <math.h>

void kernel(int rows, int width, const float *in, const float *gain,
            float *out) {
  for (int i = 0; i < rows; i++) {
    float mean = 0, variance = 0;
    for (int j = 0; j < width; j++)
      mean += in[i * width + j];
    mean /= width;
    for (int j = 0; j < width; j++)
      variance += (in[i * width + j] - mean) * (in[i * width + j] - mean);
    float scale = 1 / sqrtf(variance / width + 1e-5f);
    for (int j = 0; j < width; j++)
      out[i * width + j] = (in[i * width + j] - mean) * scale * gain[j];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 400) {
  float *in = INPUT(float, n * n), *gain = INPUT(float, n);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, in, gain, out);
}
#endif
