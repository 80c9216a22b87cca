// The gradient of a padded convolution's weights, with the channels first.
void kernel(int size, int channels, int filters, int window, int pad,
            const float *in, const float *error, float *gradient) {
  for (int f = 0; f < filters; f++)
    for (int c = 0; c < channels; c++)
      for (int dy = 0; dy < window; dy++)
        for (int dx = 0; dx < window; dx++) {
          float sum = 0;
          for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++) {
              int row = y + dy - pad, column = x + dx - pad;
              if (row < 0 || row >= size || column < 0 || column >= size)
                continue;
              sum += error[(f * size + y) * size + x] *
                     in[(c * size + row) * size + column];
            }
          gradient[((f * channels + c) * window + dy) * window + dx] = sum;
        }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 48) {
  size_t depth = at_most(n, 32);
  float *in = INPUT(float, n * n * depth);
  float *error = INPUT(float, n * n * depth);
  float *gradient = OUTPUT(float, depth * depth * 9);
  MEASURE(n, depth, depth, 3, 1, in, error, gradient);
}
#endif
