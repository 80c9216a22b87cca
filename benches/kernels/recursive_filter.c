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
  float *in = INPUT(float, n * n);
  float *out = OUTPUT(float, n * n);
  MEASURE(n, n, 0.3f, in, out);
}
#endif
