// A matrix product whose author keeps the sums of four rows at once.
void kernel(int rows, int columns, int depth, const float *a, const float *b,
            float *c) {
  for (int i = 0; i < rows; i += 4)
    for (int j = 0; j < columns; j++) {
      float sums[4] = {0};
      for (int k = 0; k < depth; k++)
        for (int row = 0; row < 4; row++)
          sums[row] += a[(i + row) * depth + k] * b[j * depth + k];
      for (int row = 0; row < 4; row++)
        c[(i + row) * columns + j] = sums[row];
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 512) {
  size_t rows = (n + 3) / 4 * 4;
  float *a = INPUT(float, rows * n), *b = INPUT(float, n * n);
  float *c = OUTPUT(float, rows * n);
  MEASURE(rows, n, n, a, b, c);
}
#endif
