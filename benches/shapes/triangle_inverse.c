// A recurrence like the inverse of a lower triangle: its sum has a slanted bound on both sides.
void kernel(int n, const double *lower, double *inverse) {
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++) {
      double sum = 0;
      for (int k = j; k < i; k++)
        sum += lower[i * n + k] * inverse[k * n + j];
      inverse[i * n + j] = 1.3 * sum / (i - j);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1200) {
  double *lower = INPUT(double, n * n);
  double *inverse = OUTPUT(double, n * n);
  MEASURE(n, lower, inverse);
}
#endif
