// Mixes two grey images in fixed point.
#include <stdint.h>

void kernel(int height, int width, int weight, const uint8_t *front,
            const uint8_t *back, uint8_t *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int at = y * width + x;
      out[at] = (weight * front[at] + (256 - weight) * back[at]) >> 8;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(fine, 5000) {
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(height * width);
  uint8_t *front = INPUT(uint8_t, height * width);
  uint8_t *back = INPUT(uint8_t, height * width);
  uint8_t *out = OUTPUT(uint8_t, height * width);
  MEASURE(height, width, 77, front, back, out);
}
#endif
