// Runs one kernel at one size. Prints the least time of a call, in seconds,
// and a hash of the outputs after the first call.
#include "bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_OUTPUTS = 8, MIN_SIZE = 3 };

// Long enough that reading the clock does not count.
static const double MIN_BATCH_SECONDS = 5e-4;

static const size_t ELEMENT_BYTES[] = {
    [ELEMENT_F32] = 4, [ELEMENT_F64] = 8, [ELEMENT_I32] = 4, [ELEMENT_U8] = 1};

struct output {
  enum element element;
  size_t count, bytes;
  void *data, *initial;
};

static struct output outputs[MAX_OUTPUTS];
static int output_count;

static double budget_seconds, best_seconds = INFINITY;
static uint64_t first_call_hash;

// Defined by kernels that keep their results in containers of their own, so
// that the copy is not timed.
__attribute__((weak)) void copy_results_back(void);

static _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory)
    fail("out of memory");
  return memory;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

// Uniform in [0, 1), with a full mantissa, so that a reordered sum shows.
static double next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int64_t)(state >> 11) * 0x1p-53;
}

static void fill(void *data, enum element element, size_t count) {
  for (size_t i = 0; i < count; i++) {
    double random = next_random();
    switch (element) {
    case ELEMENT_F32:
      ((float *)data)[i] = 0.25 + random;
      break;
    case ELEMENT_F64:
      ((double *)data)[i] = 0.25 + random;
      break;
    case ELEMENT_I32:
      ((int *)data)[i] = 1 + (int)(1000 * random);
      break;
    case ELEMENT_U8:
      ((uint8_t *)data)[i] = 256 * random;
      break;
    }
  }
}

void *bench_buffer(enum role role, enum element element, size_t count) {
  size_t bytes = count * ELEMENT_BYTES[element];
  void *data = allocate(bytes);
  fill(data, element, count);
  if (role == ROLE_OUTPUT) {
    if (output_count == MAX_OUTPUTS)
      fail("too many output buffers");
    outputs[output_count++] = (struct output){element, count, bytes, data, 0};
  }
  return data;
}

static void save_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    out->initial = memcpy(allocate(out->bytes), out->data, out->bytes);
}

static void reset_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    memcpy(out->data, out->initial, out->bytes);
}

static uint64_t hash_outputs(void) {
  uint64_t hash = 0;
  for (struct output *out = outputs; out < outputs + output_count; out++)
    for (size_t at = 0; at < out->bytes; at += sizeof hash) {
      uint64_t word = 0;
      memcpy(&word, (char *)out->data + at,
             at_most(out->bytes - at, sizeof word));
      hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
      hash ^= hash >> 32;
    }
  return hash;
}

static bool is_ordinary(const struct output *out, size_t i) {
  int class = FP_NORMAL;
  if (out->element == ELEMENT_F32)
    class = fpclassify(((float *)out->data)[i]);
  else if (out->element == ELEMENT_F64)
    class = fpclassify(((double *)out->data)[i]);
  return class == FP_NORMAL || class == FP_ZERO;
}

// Denormals would distort the time, and infinities would hide wrong results.
static void require_ordinary_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    for (size_t i = 0; i < out->count; i++)
      if (!is_ordinary(out, i))
        fail("an output is infinite, denormal or not a number");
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
