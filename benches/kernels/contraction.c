// A tensor times a matrix along the middle mode: out(i,r,k) = t(i,j,k) u(r,j).
#include <stddef.h>

void kernel(size_t ni, size_t nj, size_t nk, size_t nr, const double *t,
            const double *u, double *out) {
  for (size_t i = 0; i < ni; i++)
    for (size_t r = 0; r < nr; r++)
      for (size_t k = 0; k < nk; k++) {
        double sum = 0;
        for (size_t j = 0; j < nj; j++)
          sum += t[(i * nj + j) * nk + k] * u[r * nj + j];
        out[(i * nr + r) * nk + k] = sum;
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 110) {
  size_t ni = EXTENT(n), nj = EXTENT(n), nk = EXTENT(n), nr = EXTENT(n);
  WORK(ni * nj * nk * nr);
  double *t = INPUT(double, ni * nj * nk);
  double *u = INPUT(double, nr * nj);
  double *out = OUTPUT(double, ni * nr * nk);
  MEASURE(ni, nj, nk, nr, t, u, out);
}
#endif
