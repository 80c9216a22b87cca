// Sums of absolute differences between two sets of descriptors.
#include <stdint.h>
#include <stdlib.h>

void kernel(int m, int n, int length, const uint8_t *a, const uint8_t *b,
            int *distance) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < length; k++)
        sum += abs(a[i * length + k] - b[j * length + k]);
      distance[i * n + j] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 600) {
  size_t length = at_most(n, 128);
  uint8_t *a = INPUT(uint8_t, n * length);
  uint8_t *b = INPUT(uint8_t, n * length);
  int *distance = OUTPUT(int, n * n);
  MEASURE(n, n, length, a, b, distance);
}
#endif
