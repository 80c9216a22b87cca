// What a kernel file uses to describe its buffers and its call.
//
// A kernel file is compiled twice. The compiler under test sees only the
// function `kernel`, so it knows neither sizes nor addresses. The driver's
// build includes this header first, and so also sees the description.
#ifndef BENCH_DRIVER
#define BENCH_DRIVER

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum element { ELEMENT_F32, ELEMENT_F64, ELEMENT_I32, ELEMENT_I16, ELEMENT_U8 };
enum role { ROLE_INPUT, ROLE_OUTPUT };

void *bench_buffer(enum role role, enum element element, size_t count);
// The number of calls to make next, or 0 when the measurement is over.
long bench_next_batch(void);
size_t bench_extent(size_t usual);
bool bench_admits(size_t work);
void bench_describe(size_t n);

#define ELEMENT_OF(type)                                                       \
  _Generic((type)0,                                                            \
      float: ELEMENT_F32,                                                      \
      double: ELEMENT_F64,                                                     \
      int: ELEMENT_I32,                                                        \
      short: ELEMENT_I16,                                                      \
      uint8_t: ELEMENT_U8)

// Opens the description, in which `n` is the size to run. The group and the
// default size are for run.py, which reads them from the text.
#define BENCHMARK(group, default_size) void bench_describe(size_t n)

// A size that sweep.py varies on its own; elsewhere it is `usual`. List them
// in the order of the kernel's parameters. Without any, sweep.py varies `n`.
#define EXTENT(usual) bench_extent(usual)
// About how many iterations a call has. sweep.py skips those with too many.
#define WORK(iterations)                                                       \
  if (!bench_admits(iterations))                                               \
  return

// Buffers come filled: reals in [0.25, 1.25), ints in [1, 1000], any bytes.
// An output may be read as well. It is hashed, and reset before each batch.
#define INPUT(type, count) bench_buffer(ROLE_INPUT, ELEMENT_OF(type), count)
#define OUTPUT(type, count) bench_buffer(ROLE_OUTPUT, ELEMENT_OF(type), count)

// The driver's copy of the kernel lends its type and is never called.
#define kernel kernel_prototype

// sweep.py loads several builds of the kernel, which take turns.
#ifdef BENCH_SWEEP
extern void *bench_kernel;
#define KERNEL_UNDER_TEST ((__typeof__(kernel) *)bench_kernel)
#else
#define KERNEL_UNDER_TEST kernel_under_test
#endif

// Times `step` followed by a call of the kernel with the other arguments.
#define MEASURE_AFTER(step, ...)                                               \
  do {                                                                         \
    extern __typeof__(kernel) kernel_under_test __asm__("kernel");             \
    for (long calls; (calls = bench_next_batch());)                            \
      while (calls--) {                                                        \
        step;                                                                  \
        KERNEL_UNDER_TEST(__VA_ARGS__);                                        \
      }                                                                        \
  } while (0)

// Times a call of the kernel with these arguments.
#define MEASURE(...) MEASURE_AFTER((void)0, __VA_ARGS__)

static inline size_t at_most(size_t value, size_t limit) {
  return value < limit ? value : limit;
}

#endif
