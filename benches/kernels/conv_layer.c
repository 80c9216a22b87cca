// A 3 x 3 convolution layer of a neural network, with bias and ReLU.
void kernel(int filters, int channels, int height, int width,
            float in[channels][height + 2][width + 2],
            float weights[filters][channels][3][3], const float *bias,
            float out[filters][height][width]) {
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) {
        float sum = bias[f];
        for (int c = 0; c < channels; c++)
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              sum += in[c][y + dy][x + dx] * weights[f][c][dy][dx];
        out[f][y][x] = sum > 0 ? sum : 0;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 112) {
  size_t depth = at_most(n, 32);
  void *in = INPUT(float, depth * (n + 2) * (n + 2));
  void *weights = INPUT(float, depth * depth * 9);
  float *bias = INPUT(float, depth);
  void *out = OUTPUT(float, depth * n * n);
  // Centres the sums on zero, so that the ReLU goes both ways.
  for (size_t f = 0; f < depth; f++)
    bias[f] -= depth * 9 * 0.75f * 0.75f;
  MEASURE(depth, depth, n, n, in, weights, bias, out);
}
#endif
