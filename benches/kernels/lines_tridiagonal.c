// A tridiagonal solve along each row, with a scratch row that all rows reuse.
void kernel(int rows, int n, const double *diagonal, double *scratch,
            const double *right, double *x) {
  for (int j = 0; j < rows; j++) {
    scratch[0] = 0;
    x[j * n] = right[j * n];
    for (int i = 1; i < n; i++) {
      double inverse = 1 / (3 + diagonal[j * n + i] - scratch[i - 1]);
      scratch[i] = inverse;
      x[j * n + i] = (right[j * n + i] - x[j * n + i - 1]) * inverse;
    }
    for (int i = n - 2; i >= 0; i--)
      x[j * n + i] -= scratch[i] * x[j * n + i + 1];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 256) {
  double *diagonal = INPUT(double, n * n);
  double *scratch = OUTPUT(double, n);
  double *right = INPUT(double, n * n);
  double *x = OUTPUT(double, n * n);
  MEASURE(n, n, diagonal, scratch, right, x);
}
#endif
