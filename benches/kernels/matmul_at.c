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
  size_t rows = EXTENT(n), cols = EXTENT(n), terms = EXTENT(n);
  WORK(rows * cols * terms);
  void *a = INPUT(REAL, terms * rows);
  void *b = INPUT(REAL, terms * cols);
  void *c = OUTPUT(REAL, rows * cols);
  MEASURE(rows, cols, terms, a, b, c);
}
#endif
