// Euclidean distances between two sets of points.
#include <math.h>

void kernel(int m, int n, int dims, const float *x, const float *y,
            float *distance) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int d = 0; d < dims; d++) {
        float delta = x[i * dims + d] - y[j * dims + d];
        sum += delta * delta;
      }
      distance[i * n + j] = sqrtf(sum);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1000) {
  size_t rows = EXTENT(n), cols = EXTENT(n), dims = EXTENT(at_most(n, 128));
  WORK(rows * cols * dims);
  float *x = INPUT(float, rows * dims);
  float *y = INPUT(float, cols * dims);
  float *distance = OUTPUT(float, rows * cols);
  MEASURE(rows, cols, dims, x, y, distance);
}
#endif
