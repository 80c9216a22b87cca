// A padded convolution with the channels first, and a window of any size.
void kernel(int size, int channels, int filters, int window, int pad,
            const float *in, const float *weights, float *out) {
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < size; y++)
      for (int x = 0; x < size; x++) {
        float sum = 0;
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < window; dy++)
            for (int dx = 0; dx < window; dx++) {
              int row = y + dy - pad, column = x + dx - pad;
              if (row >= 0 && row < size && column >= 0 && column < size)
                sum += in[(c * size + row) * size + column] *
                       weights[((f * channels + c) * window + dy) * window + dx];
            }
        out[(f * size + y) * size + x] = sum;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 56) {
  size_t depth = at_most(n, 32);
  float *in = INPUT(float, n * n * depth);
  float *weights = INPUT(float, depth * depth * 9);
  float *out = OUTPUT(float, n * n * depth);
  MEASURE(n, depth, depth, 3, 1, in, weights, out);
}
#endif
