// C = A * B^T as dot products of rows, through row pointers.
#include <stddef.h>

#ifndef REAL
#define REAL float
#endif

void kernel(size_t m, size_t n, size_t p, const REAL *a, const REAL *b,
            REAL *c) {
  for (size_t i = 0; i < m; i++) {
    const REAL *a_row = a + i * p;
    for (size_t j = 0; j < n; j++) {
      const REAL *b_row = b + j * p;
      REAL sum = 0;
      for (size_t k = 0; k < p; k++)
        sum += a_row[k] * b_row[k];
      c[i * n + j] = sum;
    }
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 600) {
  size_t rows = EXTENT(n), cols = EXTENT(n), terms = EXTENT(n);
  WORK(rows * cols * terms);
  REAL *a = INPUT(REAL, rows * terms);
  REAL *b = INPUT(REAL, terms * cols);
  REAL *c = OUTPUT(REAL, rows * cols);
  MEASURE(rows, cols, terms, a, b, c);
}
#endif
