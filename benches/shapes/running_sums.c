// The running sum along each row.
void kernel(long rows, long cols, const float *in, float *out) {
  for (long i = 0; i < rows; i++) {
    float sum = 0;
    for (long j = 0; j < cols; j++)
      out[i * cols + j] = sum += in[i * cols + j];
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(images, 3000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  float *in = INPUT(float, rows * cols);
  float *out = OUTPUT(float, rows * cols);
  MEASURE(rows, cols, in, out);
}
#endif
