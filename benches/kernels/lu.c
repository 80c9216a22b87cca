// LU factorization in place, by Gaussian elimination without pivoting.
void kernel(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1000) {
  WORK(n * n * n);
  double *original = INPUT(double, n * n);
  void *a = OUTPUT(double, n * n);
  // A dominant diagonal keeps the pivots away from zero.
  for (size_t i = 0; i < n; i++)
    original[i * n + i] += 2 * n;
  // Factoring the factors again and again would end in denormals.
  MEASURE_AFTER(memcpy(a, original, n * n * sizeof(double)), n, a);
}
#endif
