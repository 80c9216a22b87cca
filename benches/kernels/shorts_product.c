// A product of 16-bit matrices, summed in 32 bits.
#include <stdint.h>

void kernel(int n, const int16_t *a, const int16_t *b, unsigned *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 512) {
  void *a = INPUT(uint8_t, 2 * n * n);
  void *b = INPUT(uint8_t, 2 * n * n);
  void *c = OUTPUT(int, n * n);
  MEASURE(n, a, b, c);
}
#endif
