// Blurs each row of bytes with a filter of any length.
#include <stdint.h>

void kernel(int height, int width, int taps, const uint8_t *in,
            const int16_t *weights, uint8_t *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int tap = 0; tap < taps; tap++)
        sum += weights[tap] * in[y * (width + taps) + x + tap];
      out[y * width + x] = sum >> 8;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 2000) {
  size_t height = EXTENT(n), width = EXTENT(n), taps = EXTENT(at_most(n, 7));
  WORK(height * width * taps);
  uint8_t *in = INPUT(uint8_t, height * (width + taps));
  int16_t *weights = INPUT(int16_t, taps);
  uint8_t *out = OUTPUT(uint8_t, height * width);
  MEASURE(height, width, taps, in, weights, out);
}
#endif
