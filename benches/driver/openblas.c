// The yardstick for the matrix products, in the form of a kernel file.
#include <cblas.h>

void kernel(int n, const REAL *a, const REAL *b, REAL *c) {
  _Generic(*c, float: cblas_sgemm, double: cblas_dgemm)(
      CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c,
      n);
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1000) {
  REAL *a = INPUT(REAL, n * n);
  REAL *b = INPUT(REAL, n * n);
  REAL *c = OUTPUT(REAL, n * n);
  MEASURE(n, a, b, c);
}
#endif
