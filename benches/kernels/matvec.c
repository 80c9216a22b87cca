// y = A * x. Each sum is a chain of dependent additions.
void kernel(int rows, int cols, const float *a, const float *x, float *y) {
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int j = 0; j < cols; j++)
      sum += a[i * cols + j] * x[j];
    y[i] = sum;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 6000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  float *a = INPUT(float, rows * cols);
  float *x = INPUT(float, cols);
  float *y = OUTPUT(float, rows);
  MEASURE(rows, cols, a, x, y);
}
#endif
