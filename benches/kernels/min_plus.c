// The min-plus product: the cheapest way from i to j in two hops.
#include <math.h>

void kernel(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float best = INFINITY;
      for (int k = 0; k < n; k++) {
        float cost = a[i * n + k] + b[k * n + j];
        if (cost < best)
          best = cost;
      }
      c[i * n + j] = best;
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(dynamic_programming, 600) {
  WORK(n * n * n);
  float *a = INPUT(float, n * n);
  float *b = INPUT(float, n * n);
  float *c = OUTPUT(float, n * n);
  MEASURE(n, a, b, c);
}
#endif
