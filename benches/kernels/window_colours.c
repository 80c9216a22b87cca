// A filter over interleaved colours, which skips what lies outside the image.
void kernel(int height, int width, int radius, const unsigned char *in,
            const float *weights, unsigned char *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int colour = 0; colour < 3; colour++) {
        float sum = 0;
        for (int dy = -radius; dy <= radius; dy++)
          for (int dx = -radius; dx <= radius; dx++)
            if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width)
              sum += in[((y + dy) * width + x + dx) * 3 + colour] *
                     weights[(dy + radius) * (2 * radius + 1) + dx + radius];
        out[(y * width + x) * 3 + colour] = (int)(sum / 32);
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 300) {
  uint8_t *in = INPUT(uint8_t, n * n * 3);
  float *weights = INPUT(float, 25);
  uint8_t *out = OUTPUT(uint8_t, n * n * 3);
  MEASURE(n, n, 2, in, weights, out);
}
#endif
