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
  REAL *a = INPUT(REAL, n * n);
  REAL *b = INPUT(REAL, n * n);
  REAL *c = OUTPUT(REAL, n * n);
  MEASURE(n, n, n, a, b, c);
}
#endif
