// What a test program needs around its kernels. None of it is optimized.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define PLAIN __attribute__((noinline, optnone))
#define HELPER PLAIN __attribute__((unused)) static

// Runs the block that follows in a process of its own, so that it may crash or exit.
#define CASE(name) for (int inside = start_case(name); inside; exit(0))

// Runs the statement that follows with `name` set to each of the values, which are not negative.
#define EACH(name, ...)                                                                            \
  for (int name##_all[] = {__VA_ARGS__, -1}, *name##_at = name##_all, name; (name = *name##_at) >= 0; name##_at++)

HELPER int start_case(const char *name) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("== %s\n", name);
  if (fork() == 0) {
    struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    return 1;
  }
  int status;
  wait(&status);
  if (WIFSIGNALED(status))
    printf("-- signal %d\n", WTERMSIG(status));
  else
    printf("-- exit %d\n", WEXITSTATUS(status));
  return 0;
}

static int guard_the_start;

// Zeroed memory that ends right before a page that must not be touched, or else starts after one.
HELPER void *guarded(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
  char *start = (char *)mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + page, usable, PROT_READ | PROT_WRITE);
  return start + page + (guard_the_start ? 0 : usable - bytes);
}

HELPER void *forbidden(void) { return guarded(0); }

// Each call gives a new array of `count` values from 0 to 100, against a guard page.
#define DEFINE_FILLED(name, type, divisor)                                                         \
  HELPER type *name(size_t count) {                                                                \
    static unsigned state = 1;                                                                     \
    type *values = (type *)guarded(count * sizeof(type));                                          \
    for (size_t i = 0; i < count; i++) {                                                           \
      state = state * 1103515245 + 12345;                                                          \
      values[i] = (type)((state >> 16) % (100 * divisor + 1)) / divisor;                           \
    }                                                                                              \
    return values;                                                                                 \
  }
DEFINE_FILLED(ints, int, 1)
DEFINE_FILLED(longs, long, 1)
DEFINE_FILLED(floats, float, 7)
DEFINE_FILLED(doubles, double, 7)

// Prints a hash of the bits of `count` values.
#define SHOW(values, count) show_bytes(#values, values, (count) * sizeof *(values))

HELPER void show_bytes(const char *name, const void *start, size_t bytes) {
  unsigned long long hash = 0;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash + ((const unsigned char *)start)[i] + 1) * 0x100000001b3;
  printf("%s: %016llx\n", name, hash);
}
