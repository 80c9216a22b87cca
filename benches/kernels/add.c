// The sum of two matrices, in row-major order.
void kernel(int rows, int cols, const float *a, const float *b, float *c) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      c[i * cols + j] = a[i * cols + j] + b[i * cols + j];
}

#ifdef BENCH_DRIVER
BENCHMARK(fine, 3000) {
  float *a = INPUT(float, n * n);
  float *b = INPUT(float, n * n);
  float *c = OUTPUT(float, n * n);
  MEASURE(n, n, a, b, c);
}
#endif
