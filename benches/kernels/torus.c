// Diffusion on a plate that wraps round both ways, through a border of copies.
void kernel(int steps, int n, double (*now)[n], double (*next)[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      now[i][0] = now[i][n - 2];
      now[i][n - 1] = now[i][1];
    }
    for (int j = 1; j < n - 1; j++) {
      now[0][j] = now[n - 2][j];
      now[n - 1][j] = now[1][j];
    }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = 0.2 * (now[i][j] + now[i - 1][j] + now[i + 1][j] +
                            now[i][j - 1] + now[i][j + 1]);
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
