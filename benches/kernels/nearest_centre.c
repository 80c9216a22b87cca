// The assignment step of k-means: for each point, which of the centres is the nearest.
void kernel(int points, int centres, int dims, const float *point,
            const float *centre, int *labels) {
  for (int p = 0; p < points; p++) {
    float least = 1e30f;
    int label = 0;
    for (int c = 0; c < centres; c++) {
      float sum = 0;
      for (int d = 0; d < dims; d++) {
        float delta = point[p * dims + d] - centre[c * dims + d];
        sum += delta * delta;
      }
      if (sum < least) {
        least = sum;
        label = c;
      }
    }
    labels[p] = label;
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 1000) {
  float *point = INPUT(float, 20 * n * 32);
  float *centre = INPUT(float, 50 * 32);
  int *labels = OUTPUT(int, 20 * n);
  MEASURE(20 * n, 50, 32, point, centre, labels);
}
#endif
