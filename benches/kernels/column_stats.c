// The mean and the variance of each column of a row-major table.
void kernel(int rows, int cols, const double *table, double *mean,
            double *variance) {
  for (int j = 0; j < cols; j++) {
    double sum = 0;
    for (int i = 0; i < rows; i++)
      sum += table[i * cols + j];
    mean[j] = sum / rows;
    double squares = 0;
    for (int i = 0; i < rows; i++) {
      double delta = table[i * cols + j] - mean[j];
      squares += delta * delta;
    }
    variance[j] = squares / rows;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 3000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  double *table = INPUT(double, rows * cols);
  double *mean = OUTPUT(double, cols);
  double *variance = OUTPUT(double, cols);
  MEASURE(rows, cols, table, mean, variance);
}
#endif
