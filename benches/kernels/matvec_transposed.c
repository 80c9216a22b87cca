// y = A^T * x, which walks down the columns.
#include <stddef.h>

void kernel(size_t rows, size_t cols, const double *a, const double *x,
            double *y) {
  for (size_t j = 0; j < cols; j++) {
    y[j] = 0;
    for (size_t i = 0; i < rows; i++)
      y[j] += a[i * cols + j] * x[i];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 3500) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  double *a = INPUT(double, rows * cols);
  double *x = INPUT(double, rows);
  double *y = OUTPUT(double, cols);
  MEASURE(rows, cols, a, x, y);
}
#endif
