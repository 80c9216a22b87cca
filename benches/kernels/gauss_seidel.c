// In-place relaxation sweeps for the Poisson equation.
void kernel(int sweeps, int n, double u[n][n], double source[n][n]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                          u[i][j + 1] + source[i][j]);
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 1200) {
  size_t sweeps = EXTENT(at_most(n, 20)), side = EXTENT(n);
  WORK(sweeps * side * side);
  void *u = OUTPUT(double, side * side);
  void *source = INPUT(double, side * side);
  MEASURE(sweeps, side, u, source);
}
#endif
