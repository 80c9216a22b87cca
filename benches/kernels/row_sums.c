// Integer sums along rows, which the loop vectorizer handles by itself.
void kernel(int rows, int cols, int table[rows][cols], int *sums) {
  for (int i = 0; i < rows; i++) {
    int sum = 0;
    for (int j = 0; j < cols; j++)
      sum += table[i][j];
    sums[i] = sum;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(fine, 4000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  void *table = INPUT(int, rows * cols);
  int *sums = OUTPUT(int, rows);
  MEASURE(rows, cols, table, sums);
}
#endif
