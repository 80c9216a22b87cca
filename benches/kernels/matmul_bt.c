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
  REAL *a = INPUT(REAL, n * n);
  REAL *b = INPUT(REAL, n * n);
  REAL *c = OUTPUT(REAL, n * n);
  MEASURE(n, n, n, a, b, c);
}
#endif
