// The product of two polynomials.
void kernel(int m, int n, const double *a, const double *b, double *product) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      product[i + j] += a[i] * b[j];
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 5000) {
  size_t m = EXTENT(n), terms = EXTENT(n);
  WORK(m * terms);
  double *a = INPUT(double, m);
  double *b = INPUT(double, terms);
  double *product = OUTPUT(double, m + terms);
  MEASURE(m, terms, a, b, product);
}
#endif
