// For each point, the squared distance to the nearest of some others.
void kernel(long m, long n, long dims, const float *x, const float *y,
            float *best) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (long d = 0; d < dims; d++) {
        float delta = x[i * dims + d] - y[j * dims + d];
        sum += delta * delta;
      }
      best[i] = sum < best[i] ? sum : best[i];
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 500) {
  size_t rows = EXTENT(n), cols = EXTENT(n), dims = EXTENT(n);
  WORK(rows * cols * dims);
  float *x = INPUT(float, rows * dims);
  float *y = INPUT(float, cols * dims);
  float *best = OUTPUT(float, rows);
  MEASURE(rows, cols, dims, x, y, best);
}
#endif
