// An update of each cell on its own, walked down the columns.
void kernel(int rows, int cols, const float *scale, const float *in,
            float *out) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      out[i * cols + j] = in[i * cols + j] * scale[j];
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 3000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  float *scale = INPUT(float, cols);
  float *in = INPUT(float, rows * cols);
  float *out = OUTPUT(float, rows * cols);
  MEASURE(rows, cols, scale, in, out);
}
#endif
