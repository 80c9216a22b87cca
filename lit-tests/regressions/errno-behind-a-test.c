// Behind a test that rules out an error, LLVM may turn a call of libm into an operation that it takes for pure.
// That still sets errno if it runs in a lane that is off, on the padding of a tile, or before the test.
// RUN: %compare %s | FileCheck %s
#include "harness.h"
#include <errno.h>

#define FUNCTIONS(X)                                                                                                   \
  X(log, (x)) X(log2, (x)) X(log10, (x)) X(log1p, (x)) X(sqrt, (x)) X(exp, (x)) X(exp2, (x)) X(sin, (x)) X(cos, (x))   \
  X(tan, (x)) X(asin, (x)) X(acos, (x)) X(sinh, (x)) X(cosh, (x)) X(pow, (x, 0.3)) X(fmod, (3, x))

#define IS_HARMLESS(x) (__builtin_isnormal(x) && x > 0.25 && x < 0.75)

#define DEFINE(name, arguments)                                                                                        \
  KERNEL void in_lanes_##name(long n, double in[restrict][n], double out[restrict][n]) {                               \
    for (long j = 0; j < n; j++)                                                                                       \
      for (long i = 0; i < n; i++) {                                                                                   \
        double x = in[i][j];                                                                                           \
        if (IS_HARMLESS(x))                                                                                            \
          out[i][j] = __builtin_##name arguments;                                                                      \
      }                                                                                                                \
  }
FUNCTIONS(DEFINE)

KERNEL void same_in_all_lanes(long n, double *restrict by_row, double in[restrict][n], double out[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      double x = by_row[i];
      if (in[i][j] > 0 && x > 0.25)
        out[i][j] = __builtin_log(x);
    }
}

PLAIN double *awkward(int count) {
  static const double values[] = {0.5, -2, 0, 1e300, 0.3, __builtin_inf(), 0.7};
  double *all = doubles(count);
  for (int i = 0; i < count; i++)
    all[i] = values[i % 7];
  return all;
}

PLAIN int main(void) {
#define TRY(name, arguments)                                                                                           \
  CASE(#name) {                                                                                                        \
    double *in = awkward(19 * 19), *out = doubles(19 * 19);                                                            \
    errno = 0, in_lanes_##name(19, (void *)in, (void *)out), printf("errno %d\n", errno), SHOW(out, 19 * 19);          \
  }
  // CHECK-COUNT-16: : new code{{[[:space:]]+}}errno 0
  FUNCTIONS(TRY)
  // CHECK: shared: new code
  // CHECK-NEXT: errno 0
  CASE("shared") {
    double *by_row = awkward(19), *in = awkward(19 * 19), *out = doubles(19 * 19);
    errno = 0, same_in_all_lanes(19, by_row, (void *)in, (void *)out), printf("errno %d\n", errno), SHOW(out, 19 * 19);
  }
}
