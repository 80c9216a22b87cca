// A padded convolution with the channels last, and every setting an argument.
void kernel(int size, int channels, int filters, int window, int stride,
            int dilation, int pad, int per_group, int out_size,
            const float *in, const float *weights, float *out) {
  for (int y = 0; y < out_size; y++)
    for (int x = 0; x < out_size; x++)
      for (int f = 0; f < filters; f++) {
        int first = f / per_group * channels;
        float sum = 0;
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++) {
            int row = y * stride - pad + dy * dilation;
            int column = x * stride - pad + dx * dilation;
            if (row < 0 || row >= size || column < 0 || column >= size)
              continue;
            for (int c = 0; c < channels; c++)
              sum += in[(row * size + column) * channels + first + c] *
                     weights[((f * window + dy) * window + dx) * channels + c];
          }
        out[(y * out_size + x) * filters + f] = sum;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 40) {
  size_t depth = at_most(2 * n, 64);
  float *in = INPUT(float, n * n * depth);
  float *weights = INPUT(float, depth * depth * 9);
  float *out = OUTPUT(float, n * n * depth);
  MEASURE(n, depth, depth, 3, 1, 1, 1, depth, n, in, weights, out);
}
#endif
