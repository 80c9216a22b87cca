// The wave equation, whose three grids go round.
void kernel(int steps, long n, const float *speed, float *before, float *now,
            float *next) {
  for (int t = 0; t < steps; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++) {
        long at = i * n + j;
        float bend = now[at - n] + now[at + n] + now[at - 1] + now[at + 1] -
                     4 * now[at];
        next[at] = 2 * now[at] - before[at] + 0.2f * speed[at] * bend;
      }
    float *oldest = before;
    before = now;
    now = next;
    next = oldest;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 2500) {
  float *speed = INPUT(float, n * n);
  float *before = OUTPUT(float, n * n);
  float *now = OUTPUT(float, n * n);
  float *next = OUTPUT(float, n * n);
  MEASURE(at_most(n, 32), n, speed, before, now, next);
}
#endif
