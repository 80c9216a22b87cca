// Times each kernel at all combinations of some sizes, with and without the
// plugin, and prints the shapes at which the plugin loses.
#include "shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_WORK = 1 << 21, ROUNDS = 3, SUSPECT_ROUNDS = 20 };
static const long SIZES[] = {1, 4, 9, 17, 50, 260, 2000};
enum { SIZE_COUNT = sizeof SIZES / sizeof *SIZES };

// A loss is a lower ratio than this, and more time than that.
static const double LEAST_RATIO = 0.95, TOLERATED_SECONDS = 3e-9;
// Small calls are repeated until they come to this much work.
static const long BATCH_WORK = 20000;

#define DECLARE(name, rank) Kernel plain_##name, optimized_##name;
EACH_KERNEL(DECLARE)

struct contest {
  const char *name;
  int rank;
  Kernel *plain, *optimized;
};

#define ENTRY(name, rank) {#name, rank, plain_##name, optimized_##name},
static const struct contest CONTESTS[] = {EACH_KERNEL(ENTRY)};

static IN a[MOST_WORK + 1], b[MOST_WORK + 1];
static OUT c[MOST_WORK + 1];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double seconds_per_call(Kernel *kernel, long m, long n, long p) {
  long calls = 1 + BATCH_WORK / (m * n * p + 20);
  double start = now();
  for (long call = 0; call < calls; call++)
    kernel(m, n, p, a, b, c);
  return (now() - start) / calls;
}

// Returns plain's time over the plugin's. A loss is given more rounds before
// it is believed.
static double compare(const struct contest *own, long m, long n, long p) {
  double plain = INFINITY, optimized = INFINITY;
  for (int round = 1; round <= SUSPECT_ROUNDS; round++) {
    plain = fmin(plain, seconds_per_call(own->plain, m, n, p));
    optimized = fmin(optimized, seconds_per_call(own->optimized, m, n, p));
    if (round >= ROUNDS && (plain / optimized >= LEAST_RATIO ||
                            optimized - plain <= TOLERATED_SECONDS))
      return plain / optimized;
  }
  printf("  %s loses at %ld x %ld x %ld: %.2fx of %.0f ns\n", own->name, m, n,
         p, plain / optimized, plain * 1e9);
  return plain / optimized;
}

static void sweep(const struct contest *own) {
  double log_sum = 0, best = 0;
  int count = 0;
  for (int i = 0; i < SIZE_COUNT; i++)
    for (int j = 0; j < SIZE_COUNT; j++)
      for (int k = 0; k < (own->rank == 3 ? SIZE_COUNT : 1); k++) {
        if (SIZES[i] * SIZES[j] * SIZES[k] > MOST_WORK)
          continue;
        double ratio = compare(own, SIZES[i], SIZES[j], SIZES[k]);
        log_sum += log(ratio);
        best = fmax(best, ratio);
        count++;
      }
  printf("%s: %.2fx in the mean of %d shapes, %.1fx at best\n", own->name,
         exp(log_sum / count), count, best);
}

int main(void) {
  for (size_t at = 0; at <= MOST_WORK; at++) {
    a[at] = 1 + at % 3;
    b[at] = 1 + at % 2;
  }
  for (size_t at = 0; at < sizeof CONTESTS / sizeof *CONTESTS; at++)
    sweep(&CONTESTS[at]);
}
