// Sets builds of one kernel side by side, at each shape on standard input.
//
// The arguments are the most work for a call, the most rounds for a suspect,
// and shared libraries, of which the first is the reference. For each shape
// that is not too large it prints the extents, then for each build the least
// seconds of a call and whether its results have the reference's bits.
#include "bench.h"
#include "support.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BUILDS = 12, MAX_EXTENTS = 12, LEAST_ROUNDS = 3 };

// Short, so that most batches run between two interrupts.
static const double BATCH_SECONDS = 1e-5;
// A build that is slower than this, by more time than that, is a suspect.
static const double LEAST_RATIO = 0.96, TOLERATED_SECONDS = 3e-9;

struct build {
  void *kernel;
  double seconds;
  uint64_t hash;
};

static struct build builds[MAX_BUILDS];
static int build_count, most_rounds;
static size_t most_work;

static size_t extents[MAX_EXTENTS];
static int extent_count, extents_taken;

// How many batches have started at this shape, and the calls of each. In the
// first round, each build makes one call for the hash.
static int batches;
static long calls;

void *bench_kernel;

size_t bench_extent(size_t usual) {
  return extents_taken < extent_count ? extents[extents_taken++] : usual;
}

bool bench_admits(size_t work) { return work <= most_work; }

static bool has_suspect(void) {
  double reference = builds[0].seconds;
  for (struct build *own = builds + 1; own < builds + build_count; own++)
    if (reference < LEAST_RATIO * own->seconds &&
        own->seconds - reference > TOLERATED_SECONDS)
      return true;
  return false;
}

static void record_batch(double seconds) {
  int round = (batches - 1) / build_count;
  struct build *own = &builds[(batches - 1) % build_count];
  if (round == 0)
    own->hash = hash_outputs();
  own->seconds = fmin(own->seconds, seconds / calls);
}

long bench_next_batch(void) {
  static double start;
  if (batches == 0)
    save_outputs();
  else
    record_batch(now() - start);
  int round = batches / build_count;
  if (batches % build_count == 0) {
    if (round > LEAST_ROUNDS && (round > most_rounds || !has_suspect()))
      return 0;
    calls = round == 0 ? 1 : 1 + BATCH_SECONDS / (builds[0].seconds + 1e-9);
  }
  bench_kernel = builds[batches++ % build_count].kernel;
  reset_outputs();
  start = now();
  return calls;
}

static bool read_shape(void) {
  char line[256], *next = line, *end;
  if (!fgets(line, sizeof line, stdin))
    return false;
  extent_count = 0;
  for (size_t extent; (extent = strtoul(next, &end, 10)); next = end)
    if (extent_count < MAX_EXTENTS)
      extents[extent_count++] = extent;
  return extent_count > 0;
}

static void measure_shape(void) {
  extents_taken = batches = 0;
  for (int at = 0; at < build_count; at++)
    builds[at].seconds = INFINITY;
  bench_describe(extents[0]);
  free_buffers();
  if (batches == 0)
    return;
  for (int at = 0; at < extent_count; at++)
    printf("%zu ", extents[at]);
  for (int at = 0; at < build_count; at++)
    printf("; %.4e %d ", builds[at].seconds, builds[at].hash == builds[0].hash);
  putchar('\n');
}

int main(int argc, char **argv) {
  if (argc < 4 || argc - 3 > MAX_BUILDS)
    fail("arguments: MOST_WORK MOST_ROUNDS LIBRARY...");
  most_work = atol(argv[1]);
  most_rounds = atoi(argv[2]);
  for (char **path = argv + 3; *path; path++) {
    void *library = dlopen(*path, RTLD_NOW);
    if (!library || !(builds[build_count++].kernel = dlsym(library, "kernel")))
      fail(dlerror());
  }
  while (read_shape())
    measure_shape();
  return 0;
}
