// The squared distance from a query to each of many vectors of bytes.
#include <stdint.h>

void kernel(int count, int length, const uint8_t *vectors, const uint8_t *query,
            int32_t *out) {
  for (int i = 0; i < count; i++) {
    out[i] = 0;
    for (int k = 0; k < length; k++) {
      int difference = vectors[i * length + k] - query[k];
      out[i] += difference * difference;
    }
  }
}

#ifdef BENCH_DRIVER
BENCHMARK(networks, 2000) {
  size_t count = EXTENT(n), length = EXTENT(at_most(n, 128));
  WORK(count * length);
  void *vectors = INPUT(uint8_t, count * length), *query = INPUT(uint8_t, length);
  int32_t *out = OUTPUT(int32_t, count);
  MEASURE(count, length, vectors, query, out);
}
#endif
