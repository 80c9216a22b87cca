// A second run, as under link-time optimization, leaves new code and fallback alone.
// RUN: %to-ssa %s | %regenerate > %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: opt -S < %t.ll > %t.once.ll
// RUN: %regenerate < %t.ll | diff - %t.once.ll
// CHECK: polly.merge_new_and_old:

void copy(long n, float *to, float *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[j] += from[i];
}
