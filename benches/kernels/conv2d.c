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
  size_t height = EXTENT(n), width = EXTENT(n), size = EXTENT(at_most(n, 7));
  WORK(height * width * size * size);
  float *image = INPUT(float, (height + size - 1) * (width + size - 1));
  float *filter = INPUT(float, size * size);
  float *out = OUTPUT(float, height * width);
  MEASURE(height, width, size, image, filter, out);
}
#endif
