// Times one matrix product, and prints a checksum of its bits. The argument is the size.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "multiply.h"

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 900;
  if (n < 1 || n > 10000) {
    fputs("the size must be from 1 to 10000\n", stderr);
    return 2;
  }
  int cells = n * n;
  float *a = malloc(3 * sizeof(float) * cells);
  if (!a) {
    perror("malloc");
    return 1;
  }
  float *b = a + cells, *c = b + cells;
  for (int i = 0; i < 3 * cells; i++)
    a[i] = (float)(i % 101) / 97;

  double start = seconds();
  multiply(n, a, b, c);
  double elapsed = seconds() - start;

  uint32_t checksum = 0;
  for (int i = 0; i < cells; i++) {
    uint32_t bits;
    memcpy(&bits, &c[i], sizeof bits);
    checksum = checksum * 31 + bits;
  }
  printf("%.4f s, checksum %08" PRIx32 "\n", elapsed, checksum);
  free(a);
}
