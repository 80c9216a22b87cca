// C += A^T * B on C99 arrays, summed in memory.
#ifndef REAL
#define REAL double
#endif

void kernel(int m, int n, int p, REAL a[p][m], REAL b[p][n], REAL c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[k][i] * b[k][j];
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 500) {
  void *a = INPUT(REAL, n * n);
  void *b = INPUT(REAL, n * n);
  void *c = OUTPUT(REAL, n * n);
  MEASURE(n, n, n, a, b, c);
}
#endif
