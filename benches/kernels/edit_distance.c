// The full table of Levenshtein distances between the prefixes of two strings.
#include <stdint.h>

static int min(int a, int b) { return a < b ? a : b; }

void kernel(int m, int n, const uint8_t *s, const uint8_t *t,
            int d[m + 1][n + 1]) {
  for (int i = 0; i <= m; i++)
    d[i][0] = i;
  for (int j = 0; j <= n; j++)
    d[0][j] = j;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      int replace = d[i - 1][j - 1] + (s[i - 1] != t[j - 1]);
      d[i][j] = min(replace, min(d[i - 1][j], d[i][j - 1]) + 1);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(dynamic_programming, 5000) {
  size_t rows = EXTENT(n), cols = EXTENT(n);
  WORK(rows * cols);
  uint8_t *s = INPUT(uint8_t, rows);
  uint8_t *t = INPUT(uint8_t, cols);
  void *d = OUTPUT(int, (rows + 1) * (cols + 1));
  // Four letters, as in DNA, so that matches are common.
  for (size_t i = 0; i < rows; i++)
    s[i] %= 4;
  for (size_t j = 0; j < cols; j++)
    t[j] %= 4;
  MEASURE(rows, cols, s, t, d);
}
#endif
