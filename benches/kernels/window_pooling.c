// The greatest value in each window, at a stride.
void kernel(int planes, int size, int window, int stride, const float *in,
            float *out) {
  int out_size = (size - window) / stride + 1;
  for (int c = 0; c < planes; c++)
    for (int y = 0; y < out_size; y++)
      for (int x = 0; x < out_size; x++) {
        float most = -1e30f;
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++) {
            float value = in[(c * size + y * stride + dy) * size + x * stride + dx];
            most = value > most ? value : most;
          }
        out[(c * out_size + y) * out_size + x] = most;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 129) {
  float *in = INPUT(float, 16 * n * n), *out = OUTPUT(float, 16 * n * n);
  MEASURE(16, n, 3, 2, in, out);
}
#endif
