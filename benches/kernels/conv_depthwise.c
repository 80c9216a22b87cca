// A padded convolution in which each channel has a filter of its own.
void kernel(int size, int channels, int window, int stride, int pad,
            int out_size, const float *in, const float *weights, float *out) {
  for (int y = 0; y < out_size; y++)
    for (int x = 0; x < out_size; x++)
      for (int c = 0; c < channels; c++) {
        float sum = 0;
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++) {
            int row = y * stride - pad + dy, column = x * stride - pad + dx;
            if (row >= 0 && row < size && column >= 0 && column < size)
              sum += in[(row * size + column) * channels + c] *
                     weights[(dy * window + dx) * channels + c];
          }
        out[(y * out_size + x) * channels + c] = sum;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 56) {
  size_t depth = at_most(2 * n, 96);
  float *in = INPUT(float, n * n * depth);
  float *weights = INPUT(float, depth * 9);
  float *out = OUTPUT(float, n * n * depth);
  MEASURE(n, depth, 3, 1, 1, n, in, weights, out);
}
#endif
