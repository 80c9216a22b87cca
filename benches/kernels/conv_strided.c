// A convolution that halves the image, with the channels last and no padding.
void kernel(int size, int channels, int filters, int window, int stride,
            const float *in, const float *weights, const float *bias,
            float *out) {
  int out_size = (size - window) / stride + 1;
  for (int y = 0; y < out_size; y++)
    for (int x = 0; x < out_size; x++)
      for (int f = 0; f < filters; f++) {
        float sum = bias[f];
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++)
            for (int c = 0; c < channels; c++)
              sum += in[((y * stride + dy) * size + x * stride + dx) * channels + c] *
                     weights[((f * window + dy) * window + dx) * channels + c];
        out[(y * out_size + x) * filters + f] = sum;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 65) {
  size_t depth = at_most(n, 64);
  float *in = INPUT(float, n * n * depth);
  float *weights = INPUT(float, depth * depth * 9);
  float *bias = INPUT(float, depth);
  float *out = OUTPUT(float, n * n * depth);
  MEASURE(n, depth, depth, 3, 2, in, weights, bias, out);
}
#endif
