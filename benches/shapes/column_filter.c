// Sums a few rows of bytes for each result, column by column.
#include <stdint.h>

void kernel(int height, int width, int taps, const uint8_t *in, uint8_t *out) {
  for (int x = 0; x < width; x++)
    for (int y = 0; y < height; y++) {
      int sum = 0;
      for (int tap = 0; tap < taps; tap++)
        sum += in[(y + tap) * width + x];
      out[y * width + x] = sum >> 3;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 2000) {
  size_t height = EXTENT(n), width = EXTENT(n), taps = EXTENT(at_most(n, 7));
  WORK(height * width * taps);
  uint8_t *in = INPUT(uint8_t, (height + taps) * width);
  uint8_t *out = OUTPUT(uint8_t, height * width);
  MEASURE(height, width, taps, in, out);
}
#endif
