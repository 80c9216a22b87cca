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
  size_t filters = EXTENT(at_most(n, 32)), channels = EXTENT(at_most(n, 32));
  size_t height = EXTENT(n), width = EXTENT(n);
  WORK(filters * channels * height * width * 9);
  void *in = INPUT(float, channels * (height + 2) * (width + 2));
  void *weights = INPUT(float, filters * channels * 9);
  float *bias = INPUT(float, filters);
  void *out = OUTPUT(float, filters * height * width);
  // Centres the sums on zero, so that the ReLU goes both ways.
  for (size_t f = 0; f < filters; f++)
    bias[f] -= channels * 9 * 0.75f * 0.75f;
  MEASURE(filters, channels, height, width, in, weights, bias, out);
}
#endif
