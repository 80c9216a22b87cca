// Sound on a staggered grid: two velocities and a pressure, with a point source.
void kernel(int steps, int n, const float *source, float vx[n][n],
            float vy[n][n], float p[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++) {
        vx[i][j] -= 0.5f * (p[i][j + 1] - p[i][j]);
        vy[i][j] -= 0.5f * (p[i + 1][j] - p[i][j]);
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        p[i][j] -= 0.5f * (vx[i][j] - vx[i][j - 1] + vy[i][j] - vy[i - 1][j]);
    p[n / 2][n / 2] += source[t];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 3000) {
  float *source = INPUT(float, n);
  void *vx = OUTPUT(float, n * n);
  void *vy = OUTPUT(float, n * n);
  void *p = OUTPUT(float, n * n);
  MEASURE(at_most(n, 32), n, source, vx, vy, p);
}
#endif
