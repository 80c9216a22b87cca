// A filter on a torus: the edges wrap round by a remainder.
void kernel(int height, int width, int window, const float *in,
            const float *weights, float *out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int dy = 0; dy < window; dy++)
        for (int dx = 0; dx < window; dx++) {
          int row = (y - window / 2 + dy + height) % height;
          int column = (x - window / 2 + dx + width) % width;
          sum += in[row * width + column] * weights[dy * window + dx];
        }
      out[y * width + x] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 300) {
  float *in = INPUT(float, n * n), *weights = INPUT(float, 25);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, at_most(n, 5), in, weights, out);
}
#endif
