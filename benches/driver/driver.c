// Runs one kernel at one size. Prints the least time of a call, in seconds,
// and a hash of the outputs after the first call.
#include "bench.h"
#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MIN_SIZE = 3 };

// Long enough that reading the clock does not count.
static const double MIN_BATCH_SECONDS = 5e-4;

static double budget_seconds, best_seconds = INFINITY;
static uint64_t first_call_hash;

// Defined by kernels that keep their results in containers of their own, so
// that the copy is not timed.
__attribute__((weak)) void copy_results_back(void);

size_t bench_extent(size_t usual) { return usual; }

bool bench_admits(size_t work) {
  (void)work;
  return true;
}

// The first batch is one call. Batches double until they are long enough to
// time, and then repeat until the budget is spent.
long bench_next_batch(void) {
  static long calls;
  static double batch_start, spent_seconds;
  static bool hashed;
  double batch_seconds = now() - batch_start;

  if (calls == 0) {
    save_outputs();
    calls = 1;
    batch_start = now();
    return calls;
  }
  if (!hashed) {
    if (copy_results_back)
      copy_results_back();
    first_call_hash = hash_outputs();
    hashed = true;
  }
  spent_seconds += batch_seconds;
  if (batch_seconds < MIN_BATCH_SECONDS) {
    calls *= 2;
  } else {
    best_seconds = fmin(best_seconds, batch_seconds / calls);
    if (spent_seconds >= budget_seconds)
      return 0;
  }
  reset_outputs();
  batch_start = now();
  return calls;
}

int main(int argc, char **argv) {
  if (argc != 3 || atol(argv[1]) < MIN_SIZE)
    fail("arguments: SIZE (3 or more) SECONDS (how long to keep measuring)");
  budget_seconds = atof(argv[2]);
  bench_describe(atol(argv[1]));
  require_ordinary_outputs();
  printf("%.6e %016" PRIx64 "\n", best_seconds, first_call_hash);
  return 0;
}
