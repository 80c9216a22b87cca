// Buffers and the clock, for both drivers.
#include "support.h"

#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_OUTPUTS = 8, MAX_BLOCKS = 40 };

static const size_t ELEMENT_BYTES[] = {
    [ELEMENT_F32] = 4, [ELEMENT_F64] = 8, [ELEMENT_I32] = 4,
    [ELEMENT_I16] = 2, [ELEMENT_U8] = 1};

struct output {
  enum element element;
  size_t count, bytes;
  void *data, *initial;
};

static struct output outputs[MAX_OUTPUTS];
static int output_count;

static void *blocks[MAX_BLOCKS];
static int block_count;

_Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void *allocate(size_t bytes) {
  if (block_count == MAX_BLOCKS)
    fail("too many buffers");
  void *memory = malloc(bytes);
  if (!memory)
    fail("out of memory");
  return blocks[block_count++] = memory;
}

void free_buffers(void) {
  while (block_count > 0)
    free(blocks[--block_count]);
  output_count = 0;
}

double now(void) {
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
    case ELEMENT_I16:
      ((short *)data)[i] = 1 + (int)(100 * random);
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

void save_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    out->initial = memcpy(allocate(out->bytes), out->data, out->bytes);
}

void reset_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    memcpy(out->data, out->initial, out->bytes);
}

uint64_t hash_outputs(void) {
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
void require_ordinary_outputs(void) {
  for (struct output *out = outputs; out < outputs + output_count; out++)
    for (size_t i = 0; i < out->count; i++)
      if (!is_ordinary(out, i))
        fail("an output is infinite, denormal or not a number");
}
