// The sum of two matrices, in row-major order.
void kernel(int rows, int cols, const float *a, const float *b, float *c) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      c[i * cols + j] = a[i * cols + j] + b[i * cols + j];
}

#ifdef BENCH_DRIVER
BENCHMARK(fine, 3000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  float *a = INPUT(float, rows * cols);
  float *b = INPUT(float, rows * cols);
  float *c = OUTPUT(float, rows * cols);
  MEASURE(rows, cols, a, b, c);
}
#endif
