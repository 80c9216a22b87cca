// Each row's sum of products, without the term on the diagonal.
void kernel(int n, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i)
        sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 2000) {
  WORK(n * n);
  double *a = INPUT(double, n * n);
  double *x = INPUT(double, n);
  double *y = OUTPUT(double, n);
  MEASURE(n, a, x, y);
}
#endif
