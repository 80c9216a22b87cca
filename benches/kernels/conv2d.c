// Filters a padded image with a square filter of any size.
void kernel(int height, int width, int size, const float *image,
            const float *filter, float *out) {
  int stride = width + size - 1;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int dy = 0; dy < size; dy++)
        for (int dx = 0; dx < size; dx++)
          sum += image[(y + dy) * stride + x + dx] * filter[dy * size + dx];
      out[y * width + x] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 1500) {
  size_t size = at_most(n, 7), padded = n + size - 1;
  float *image = INPUT(float, padded * padded);
  float *filter = INPUT(float, size * size);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, size, image, filter, out);
}
#endif
