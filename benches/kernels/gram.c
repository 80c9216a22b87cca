// G = X^T * X, the inner products of all pairs of columns.
void kernel(int rows, int cols, const double *x, double *g) {
  for (int i = 0; i < cols; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int r = 0; r < rows; r++)
        sum += x[r * cols + i] * x[r * cols + j];
      g[i * cols + j] = sum;
      g[j * cols + i] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 600) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols * cols);
  double *x = INPUT(double, rows * cols);
  double *g = OUTPUT(double, cols * cols);
  MEASURE(rows, cols, x, g);
}
#endif
