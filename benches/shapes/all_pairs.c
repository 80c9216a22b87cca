// The force on each particle from all the others.
#include <math.h>

void kernel(int n, const double *place, const double *mass, double *force) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      double gap = place[j] - place[i];
      force[i] += mass[j] * gap / sqrt(gap * gap + 0.01);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 2000) {
  WORK(n * n * 4);
  double *place = INPUT(double, n);
  double *mass = INPUT(double, n);
  double *force = OUTPUT(double, n);
  MEASURE(n, place, mass, force);
}
#endif
