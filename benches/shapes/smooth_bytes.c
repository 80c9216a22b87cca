// Exponential smoothing of each row of bytes.
#include <stdint.h>

void kernel(int height, int width, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < height; y++) {
    int level = 0;
    for (int x = 0; x < width; x++)
      out[y * width + x] = level = (3 * level + in[y * width + x]) >> 2;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 3000) {
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(height * width);
  uint8_t *in = INPUT(uint8_t, height * width);
  uint8_t *out = OUTPUT(uint8_t, height * width);
  MEASURE(height, width, in, out);
}
#endif
