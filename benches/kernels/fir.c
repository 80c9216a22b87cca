// A finite impulse response filter over a signal that starts with its history.
#include <stddef.h>

void kernel(size_t length, size_t taps, const float *signal,
            const float *coefficients, float *out) {
  for (size_t i = 0; i < length; i++) {
    float sum = 0;
    for (size_t k = 0; k < taps; k++)
      sum += coefficients[k] * signal[i + taps - 1 - k];
    out[i] = sum;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 1400) {
  size_t length = EXTENT(n * n), taps = EXTENT(at_most(n, 64));
  WORK(length * taps);
  float *signal = INPUT(float, length + taps - 1);
  float *coefficients = INPUT(float, taps);
  float *out = OUTPUT(float, length);
  MEASURE(length, taps, signal, coefficients, out);
}
#endif
