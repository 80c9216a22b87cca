// Unusual types of cells and counters give the same results.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

typedef int four __attribute__((vector_size(16)));
struct __attribute__((packed)) tight {
  char tag;
  int value;
};

KERNEL void mix(long n, __int128 *wide, four *vectors, _Bool *flags, struct tight *packed, long double *fine) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      wide[j] = (wide[j] << 7) ^ i;
      vectors[j] ^= vectors[i] + 1;
      flags[j] ^= i & 1;
      packed[j].value += packed[i].tag;
      fine[j] += 0.1L;
    }
}

KERNEL void wide_counter(__int128 n, int *a) {
  for (__int128 i = 0; i < n; i++)
    a[i] += i;
}

PLAIN int main(void) {
  __int128 *wide = (__int128 *)longs(10);
  four *vectors = (four *)ints(20);
  _Bool *flags = guarded(5);
  struct tight *packed = (struct tight *)ints(7);
  long double fine[5] = {0};
  // CHECK: cells: new code
  CASE("cells") {
    mix(5, wide, vectors, flags, packed, fine);
    SHOW(wide, 5), SHOW(vectors, 5), SHOW(flags, 5), SHOW(packed, 5), printf("%La\n", fine[4]);
  }
  // CHECK: counter:
  CASE("counter") wide_counter(20, (int *)vectors), SHOW(vectors, 5);
}
