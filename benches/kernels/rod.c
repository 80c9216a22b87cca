// Heat in a long rod with insulated ends.
void kernel(int steps, long length, double rate, double *u, double *next) {
  for (int t = 0; t < steps; t++) {
    for (long i = 1; i < length - 1; i++)
      next[i] = u[i] + rate * (u[i - 1] - 2 * u[i] + u[i + 1]);
    next[0] = next[1];
    next[length - 1] = next[length - 2];
    double *old = u;
    u = next;
    next = old;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 2500) {
  double *u = OUTPUT(double, n * n);
  double *next = OUTPUT(double, n * n);
  MEASURE(at_most(n, 32), n * n, 0.2, u, next);
}
#endif
