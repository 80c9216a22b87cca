// Constants near the ends of their types are over the budget at worst, and never a bug.
// RUN: %clang -O2 -w -Rpass=polly-rs -Rpass-missed=polly-rs -S -emit-llvm -o %t.ll %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='(bug)'
// CHECK: (over budget): COMPLEXITY, too many bits

#define MOST 0x7fffffffffffffffL
#define NEST(name, rows, subscript) \
  void name(long n, char *restrict a, char *restrict b) { \
    for (long i = 0; i < rows; i++) \
      for (long j = 0; j < n; j++) \
        for (long k = 0; k < n; k++) \
          a[subscript] += b[k * n + j]; \
  }

NEST(longest, MOST, i * n + k)
NEST(steepest, n, i * (-MOST - 1) + k)
NEST(cubed, n, ((i + MOST) * MOST * n + MOST) * MOST * n + k)
NEST(shifted, n, (i + (1L << 62)) * n * (1L << 40) + k)
