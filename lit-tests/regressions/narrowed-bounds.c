// A cast loses bits or changes the sign. A bound means the value after it, whatever is assumed.
// RUN: %compare-bare %s | FileCheck %s
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void low_half(long packed, long *a) {
  short rows = packed;
  __builtin_assume(rows >= 0 && rows <= 9);
  for (long i = 0; i < rows; i++)
    for (long j = 0; j <= i; j++)
      a[j] = a[j] * 3 + i;
}

KERNEL void unsigned_byte(unsigned char count, long *a) {
  for (size_t i = 0; i != count; i++)
    a[i] = a[i] * 3 + i;
}

KERNEL void unsigned_window(unsigned first, unsigned last, long *a) {
  for (unsigned long at = first; at < last; at++)
    a[at - first] += at;
}

KERNEL void negative_as_unsigned(int limit, long *a) {
  for (unsigned i = 0; i < 200; i++)
    if (i < (unsigned)limit)
      a[i] += i;
}

PLAIN int main(void) {
  long *a = longs(255);
  // CHECK: high bits set: new code
  CASE("high bits set") low_half(-65536 + 7, a), low_half(0x7fff00000003, a), SHOW(a, 255);
  // CHECK: top bit of a byte: new code
  CASE("top bit of a byte") EACH(count, 127, 128, 255) unsigned_byte(count, a), SHOW(a, 255);
  // CHECK: across the sign bit: {{new code|fallback}}
  CASE("across the sign bit") unsigned_window(0x7ffffff0, 0x80000010, a), SHOW(a, 255);
  // CHECK: negative limit: {{new code|fallback}}
  CASE("negative limit") negative_as_unsigned(-3, a), SHOW(a, 255);
}
