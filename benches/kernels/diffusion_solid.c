// Diffusion in a cube, between two grids whose pointers trade places.
void kernel(int steps, int n, double (*now)[n][n], double (*next)[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          next[i][j][k] = 0.4 * now[i][j][k] +
                          0.1 * (now[i - 1][j][k] + now[i + 1][j][k] +
                                 now[i][j - 1][k] + now[i][j + 1][k] +
                                 now[i][j][k - 1] + now[i][j][k + 1]);
    double(*old)[n][n] = now;
    now = next;
    next = old;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 200) {
  void *now = OUTPUT(double, n * n * n);
  void *next = OUTPUT(double, n * n * n);
  MEASURE(at_most(n, 32), n, now, next);
}
#endif
