// The norm of the residual of a nine-point equation with varying coefficients.
#include <math.h>

void kernel(int n, const double *u, const double *a, const double *f,
            double *r, double *norm) {
  *norm = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int at = i * n + j;
      double sides = a[at - 1] * u[at - 1] + a[at + 1] * u[at + 1] +
                     a[at - n] * u[at - n] + a[at + n] * u[at + n];
      double corners = u[at - n - 1] + u[at - n + 1] + u[at + n - 1] + u[at + n + 1];
      r[at] = f[at] - (4 * sides + corners) / (20 * a[at]) + u[at];
      *norm += fabs(r[at]);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(stencils, 500) {
  double *u = INPUT(double, n * n), *a = INPUT(double, n * n);
  double *f = INPUT(double, n * n), *r = OUTPUT(double, n * n);
  double *norm = OUTPUT(double, 1);
  MEASURE(n, u, a, f, r, norm);
}
#endif
