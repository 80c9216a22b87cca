// The textbook matrix product: flat arrays, int indices, a scalar sum.
#ifndef REAL
#define REAL float
#endif

void kernel(int m, int n, int p, const REAL *a, const REAL *b, REAL *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      REAL sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 600) {
  size_t rows = EXTENT(n), cols = EXTENT(n), terms = EXTENT(n);
  WORK(rows * cols * terms);
  REAL *a = INPUT(REAL, rows * terms);
  REAL *b = INPUT(REAL, terms * cols);
  REAL *c = OUTPUT(REAL, rows * cols);
  MEASURE(rows, cols, terms, a, b, c);
}
#endif
