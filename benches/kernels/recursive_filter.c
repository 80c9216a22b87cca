// Exponential smoothing of each row, forwards and then backwards.
void kernel(int height, int width, float alpha, const float *in, float *out) {
  for (int y = 0; y < height; y++) {
    float state = in[y * width];
    for (int x = 0; x < width; x++) {
      state += alpha * (in[y * width + x] - state);
      out[y * width + x] = state;
    }
    for (int x = width - 1; x >= 0; x--) {
      state += alpha * (out[y * width + x] - state);
      out[y * width + x] = state;
    }
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 4000) {
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(height * width);
  float *in = INPUT(float, height * width);
  float *out = OUTPUT(float, height * width);
  MEASURE(height, width, 0.3f, in, out);
}
#endif
