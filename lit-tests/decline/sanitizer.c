// A sanitizer must see the accesses of the source.
// RUN: %clang -O2 -fsanitize=address -Rpass-missed=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: remark: not optimized (unsupported): the function is built with a sanitizer

void transpose(long n, float *to, float *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}
