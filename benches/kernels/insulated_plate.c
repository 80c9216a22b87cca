// Diffusion on a plate whose four edges mirror their neighbours in each step.
void kernel(int steps, int n, double (*now)[n], double (*next)[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.2 * (now[i][j] + now[i - 1][j] + now[i + 1][j] +
                            now[i][j - 1] + now[i][j + 1]);
    for (int i = 1; i < n - 1; i++) {
      next[i][0] = next[i][1];
      next[i][n - 1] = next[i][n - 2];
    }
    for (int j = 0; j < n; j++) {
      next[0][j] = next[1][j];
      next[n - 1][j] = next[n - 2][j];
    }
    double(*old)[n] = now;
    now = next;
    next = old;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 2500) {
  void *now = OUTPUT(double, n * n);
  void *next = OUTPUT(double, n * n);
  MEASURE(at_most(n, 32), n, now, next);
}
#endif
