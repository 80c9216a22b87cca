// Causal attention: scores, their running maximum, a softmax and a weighted sum.
#include <math.h>

void kernel(int heads, int length, int width, const float *queries,
            const float *keys, const float *values, float *scores, float *out) {
  for (int h = 0; h < heads; h++)
    for (int t = 0; t < length; t++) {
      float *row = scores + (h * length + t) * length;
      float most = -1e30f, total = 0;
      for (int s = 0; s <= t; s++) {
        float score = 0;
        for (int d = 0; d < width; d++)
          score += queries[(h * length + t) * width + d] *
                   keys[(h * length + s) * width + d];
        row[s] = score / 8;
        if (row[s] > most)
          most = row[s];
      }
      for (int s = 0; s <= t; s++) {
        row[s] = expf(row[s] - most);
        total += row[s];
      }
      for (int d = 0; d < width; d++) {
        float sum = 0;
        for (int s = 0; s <= t; s++)
          sum += row[s] * values[(h * length + s) * width + d];
        out[(h * length + t) * width + d] = sum / total;
      }
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 256) {
  size_t width = at_most(n, 64), cells = 2 * n * width;
  float *queries = INPUT(float, cells), *keys = INPUT(float, cells);
  float *values = INPUT(float, cells), *scores = OUTPUT(float, 2 * n * n);
  float *out = OUTPUT(float, cells);
  MEASURE(2, n, width, queries, keys, values, scores, out);
}
#endif
