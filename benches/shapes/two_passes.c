// A matrix times one vector, and then its transpose times another.
void kernel(int rows, int cols, const double *a, const double *x,
            const double *y, double *ax, double *ay) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      ax[i] += a[i * cols + j] * x[j];
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      ay[j] += a[i * cols + j] * y[i];
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 3000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  double *a = INPUT(double, rows * cols);
  double *x = INPUT(double, cols);
  double *y = INPUT(double, rows);
  double *ax = OUTPUT(double, rows);
  double *ay = OUTPUT(double, cols);
  MEASURE(rows, cols, a, x, y, ax, ay);
}
#endif
