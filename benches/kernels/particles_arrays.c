// The potential at each charge from all the others, summed in memory.
#include <math.h>

void kernel(int n, const float *x, const float *y, const float *charge,
            float *potential) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (i != j) {
        float dx = x[i] - x[j], dy = y[i] - y[j];
        potential[i] += charge[j] / sqrtf(dx * dx + dy * dy + 0.01f);
      }
}

#ifdef BENCH_DRIVER
BENCHMARK(simulations, 2000) {
  float *x = INPUT(float, n), *y = INPUT(float, n), *charge = INPUT(float, n);
  float *potential = OUTPUT(float, n);
  MEASURE(n, x, y, charge, potential);
}
#endif
