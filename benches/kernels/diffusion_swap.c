// Diffusion on a plate, between two grids whose pointers trade places.
void kernel(int steps, int rows, int cols, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++)
        next[i * cols + j] =
            0.25 * (now[(i - 1) * cols + j] + now[(i + 1) * cols + j] +
                    now[i * cols + j - 1] + now[i * cols + j + 1]);
    double *old = now;
    now = next;
    next = old;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 2500) {
  double *now = OUTPUT(double, n * n);
  double *next = OUTPUT(double, n * n);
  MEASURE(at_most(n, 32), n, n, now, next);
}
#endif
