// The lower triangle of C -= A * A^T, as in a blocked Cholesky factorization.
void kernel(int n, int rank, float a[restrict n][rank],
            float c[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < rank; k++)
        c[i][j] -= a[i][k] * a[j][k];
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 700) {
  size_t side = EXTENT(n), rank = EXTENT(n);
  WORK(side * side * rank);
  void *a = INPUT(float, side * rank);
  void *c = OUTPUT(float, side * side);
  MEASURE(side, rank, a, c);
}
#endif
