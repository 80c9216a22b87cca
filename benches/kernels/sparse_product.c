// A sparse matrix in compressed rows, times a dense one.
void kernel(int rows, int columns, const int *starts, const int *indices,
            const float *values, const float *dense, float *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      float sum = 0;
      for (int p = starts[i]; p < starts[i + 1]; p++)
        sum += values[p] * dense[indices[p] * columns + j];
      out[i * columns + j] = sum;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1000) {
  size_t columns = at_most(n, 128), most = at_most(n, 32);
  int *starts = INPUT(int, n + 1), *indices = INPUT(int, n * most);
  for (size_t i = 0, total = 0; i <= n; i++) {
    size_t length = starts[i] % most;
    starts[i] = total;
    total += length;
  }
  for (size_t p = 0; p < n * most; p++)
    indices[p] %= n;
  float *values = INPUT(float, n * most), *dense = INPUT(float, n * columns);
  float *out = OUTPUT(float, n * columns);
  MEASURE(n, columns, starts, indices, values, dense, out);
}
#endif
