// A step of a 19-point relaxation, which also sums the squares of its changes.
#define AT(di, dj, dk) old[i + di][j + dj][k + dk]

void kernel(int n, const float (*old)[n][n], const float (*weight)[n][n],
            float (*new)[n][n], float *residual) {
  float sum = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++) {
        float faces = AT(1, 0, 0) + AT(-1, 0, 0) + AT(0, 1, 0) + AT(0, -1, 0) +
                      AT(0, 0, 1) + AT(0, 0, -1);
        float edges = AT(1, 1, 0) + AT(1, -1, 0) + AT(-1, 1, 0) + AT(-1, -1, 0) +
                      AT(0, 1, 1) + AT(0, -1, 1) + AT(0, 1, -1) + AT(0, -1, -1) +
                      AT(1, 0, 1) + AT(-1, 0, 1) + AT(1, 0, -1) + AT(-1, 0, -1);
        float change = weight[i][j][k] * (2 * faces + edges) / 24 - AT(0, 0, 0);
        sum += change * change;
        new[i][j][k] = AT(0, 0, 0) + 0.7f * change;
      }
  *residual = sum;
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 98) {
  void *old = INPUT(float, n * n * n), *weight = INPUT(float, n * n * n);
  void *new = OUTPUT(float, n * n * n);
  float *residual = OUTPUT(float, 1);
  MEASURE(n, old, weight, new, residual);
}
#endif
