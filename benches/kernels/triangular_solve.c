// Solves L * X = B by forward substitution, one right side after another.
void kernel(int n, int sides, const double *l, const double *b, double *x) {
  for (int s = 0; s < sides; s++)
    for (int i = 0; i < n; i++) {
      double rest = b[i * sides + s];
      for (int k = 0; k < i; k++)
        rest -= l[i * n + k] * x[k * sides + s];
      x[i * sides + s] = rest / l[i * n + i];
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 600) {
  size_t rows = EXTENT(n), sides = EXTENT(n);
  WORK(rows * rows * sides);
  double *l = INPUT(double, rows * rows);
  double *b = INPUT(double, rows * sides);
  double *x = OUTPUT(double, rows * sides);
  // A dominant diagonal keeps the solution bounded.
  for (size_t i = 0; i < rows; i++)
    l[i * rows + i] += 2 * rows;
  MEASURE(rows, sides, l, b, x);
}
#endif
