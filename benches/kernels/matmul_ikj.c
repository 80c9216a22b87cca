// A matrix product already in the cache-friendly order, with restrict.
#include <stddef.h>

#ifndef REAL
#define REAL double
#endif

void kernel(size_t m, size_t n, size_t p, const REAL *restrict a,
            const REAL *restrict b, REAL *restrict c) {
  for (size_t i = 0; i < m; i++) {
    for (size_t j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (size_t k = 0; k < p; k++) {
      REAL scale = a[i * p + k];
      for (size_t j = 0; j < n; j++)
        c[i * n + j] += scale * b[k * n + j];
    }
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 700) {
  size_t rows = EXTENT(n), cols = EXTENT(n), terms = EXTENT(n);
  WORK(rows * cols * terms);
  REAL *a = INPUT(REAL, rows * terms);
  REAL *b = INPUT(REAL, terms * cols);
  REAL *c = OUTPUT(REAL, rows * cols);
  MEASURE(rows, cols, terms, a, b, c);
}
#endif
