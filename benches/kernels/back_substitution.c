// Solves an upper triangular system for many right sides, one in each row.
void kernel(int n, int sides, const double *upper, const double *right,
            double *x) {
  for (int j = 0; j < sides; j++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = right[j * n + i];
      for (int k = i + 1; k < n; k++)
        rest -= upper[i * n + k] * x[j * n + k];
      x[j * n + i] = rest / (n + upper[i * n + i]);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 400) {
  double *upper = INPUT(double, n * n);
  double *right = INPUT(double, n * n);
  double *x = OUTPUT(double, n * n);
  MEASURE(n, n, upper, right, x);
}
#endif
