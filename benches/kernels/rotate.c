// Turns a grey image a quarter clockwise: a mirrored transpose of bytes.
#include <stdint.h>

void kernel(int height, int width, const uint8_t *restrict in,
            uint8_t *restrict out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      out[x * height + (height - 1 - y)] = in[y * width + x];
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 5000) {
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(height * width);
  uint8_t *in = INPUT(uint8_t, height * width);
  uint8_t *out = OUTPUT(uint8_t, height * width);
  MEASURE(height, width, in, out);
}
#endif
