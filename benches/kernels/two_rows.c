// The Levenshtein distance, in two rows that trade places.
#include <stdint.h>

static int min(int a, int b) { return a < b ? a : b; }

void kernel(int m, int n, const uint8_t *s, const uint8_t *t, int *above,
            int *row) {
  for (int j = 0; j <= n; j++)
    above[j] = j;
  for (int i = 1; i <= m; i++) {
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int replace = above[j - 1] + (s[i - 1] != t[j - 1]);
      row[j] = min(replace, min(above[j], row[j - 1]) + 1);
    }
    int *old = above;
    above = row;
    row = old;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(dynamic_programming, 5000) {
  uint8_t *s = INPUT(uint8_t, n);
  uint8_t *t = INPUT(uint8_t, n);
  int *above = OUTPUT(int, n + 1);
  int *row = OUTPUT(int, n + 1);
  // Four letters, as in DNA, so that matches are common.
  for (size_t i = 0; i < n; i++) {
    s[i] %= 4;
    t[i] %= 4;
  }
  MEASURE(n, n, s, t, above, row);
}
#endif
