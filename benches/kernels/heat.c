// Explicit steps of the heat equation, each copied back from a scratch grid.
void kernel(int steps, int rows, int cols, double rate, double *u,
            double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++) {
        int at = i * cols + j;
        next[at] = u[at] + rate * (u[at - cols] + u[at + cols] + u[at - 1] +
                                   u[at + 1] - 4 * u[at]);
      }
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++)
        u[i * cols + j] = next[i * cols + j];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 2000) {
  size_t steps = EXTENT(at_most(n, 24)), rows = EXTENT(n), cols = EXTENT(n);
  WORK(steps * rows * cols);
  double *u = OUTPUT(double, rows * cols);
  double *next = OUTPUT(double, rows * cols);
  MEASURE(steps, rows, cols, 0.2, u, next);
}
#endif
