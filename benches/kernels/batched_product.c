// Many products of small square matrices.
void kernel(int batch, int n, const float *restrict a, const float *restrict b,
            float *restrict c) {
  for (int item = 0; item < batch; item++) {
    int base = item * n * n;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[base + i * n + k] * b[base + k * n + j];
        c[base + i * n + j] = sum;
      }
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 100) {
  size_t batch = EXTENT(n), side = EXTENT(n), cells = batch * side * side;
  WORK(cells * side);
  float *a = INPUT(float, cells);
  float *b = INPUT(float, cells);
  float *c = OUTPUT(float, cells);
  MEASURE(batch, side, a, b, c);
}
#endif
