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
  uint8_t *s = INPUT(uint8_t, n);
  uint8_t *t = INPUT(uint8_t, n);
  void *d = OUTPUT(int, (n + 1) * (n + 1));
  // Four letters, as in DNA, so that matches are common.
  for (size_t i = 0; i < n; i++) {
    s[i] %= 4;
    t[i] %= 4;
  }
  MEASURE(n, n, s, t, d);
}
#endif
