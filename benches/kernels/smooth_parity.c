// Repeated smoothing over nine points, between the two planes of one array.
void kernel(int steps, int n, float a[2][n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        float(*in)[n] = a[t % 2];
        float sides = in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1];
        float corners = in[i - 1][j - 1] + in[i - 1][j + 1] + in[i + 1][j - 1] +
                        in[i + 1][j + 1];
        a[(t + 1) % 2][i][j] = 0.25f * in[i][j] + 0.125f * sides + 0.0625f * corners;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 3500) {
  void *a = OUTPUT(float, 2 * n * n);
  MEASURE(at_most(n, 32), n, a);
}
#endif
