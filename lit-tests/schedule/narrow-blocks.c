// Rows of bytes and of 16-bit numbers are transposed in registers too.
// RUN: %compare %s --options= | FileCheck %s --check-prefixes=CHECK,GATED
// RUN: %compare %s --options='vector-bits=512' -march=native | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %compare %s --options='force;vector-bits=256' -DSMALL | FileCheck %s
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=SHAPE
#include "harness.h"

typedef unsigned char Byte;

// SHAPE-LABEL: define {{.*}} @rotate.polly
// SHAPE: load <16 x i8>
// SHAPE: store <16 x i8>
// CHECK-DAG: narrow-blocks.c:[[#@LINE+2]]:{{.*}} tiled crossing walks (64 x 256)
KERNEL void rotate(long height, long width, Byte *out, Byte *in) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out[x * height + height - 1 - y] = in[y * width + x];
}

// CHECK-DAG: narrow-blocks.c:[[#@LINE+2]]:{{.*}} tiled crossing walks (32 x 256)
KERNEL void widen(long height, long width, float *out, short *in) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out[x * height + y] = in[y * width + width - 1 - x];
}

// CHECK-DAG: narrow-blocks.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes
KERNEL void smooth(long height, long width, Byte *image) {
  for (long y = 0; y < height; y++) {
    float level = 0;
    for (long x = 0; x < width; x++)
      image[y * width + x] = level = level * 0.75f + image[y * width + x] * 0.125f;
  }
}

// LLVM vectorizes no sum that is also multiplied.
// WIDE-DAG: narrow-blocks.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes (16 at a time)
KERNEL void hash(long height, long width, unsigned *hashes, Byte *text) {
  for (long y = 0; y < height; y++) {
    unsigned own = 0;
    for (long x = 0; x < width; x++)
      own = own * 31 + text[y * width + x];
    hashes[y] = own;
  }
}

// Sixteen rows that are a page apart would take the same set of the cache.
// WIDE-DAG: narrow-blocks.c:[[#@LINE+2]]:{{.*}} ran an outer loop in vector lanes (8 at a time)
KERNEL void running_sums(long height, long width, float *out, float *in) {
  for (long y = 0; y < height; y++) {
    float sum = 0;
    for (long x = 0; x < width; x++)
      out[y * width + x] = sum += in[y * width + x];
  }
}

HELPER void *bytes(long count) {
  Byte *made = guarded(count);
  for (long at = 0; at < count; at++)
    made[at] = at * at % 251;
  return made;
}

#ifdef SMALL
#define SIZES EACH(guarded_start, 0, 1) EACH(height, 1, 16, 33, 130) EACH(width, 1, 15, 16, 81)
#else
#define SIZES EACH(guarded_start, 0, 1) EACH(height, 512, 541) EACH(width, 512, 543)
#endif

PLAIN int main(void) {
  // CHECK: rotate: new code
  CASE("rotate") SIZES {
    guard_the_start = guarded_start;
    Byte *out = bytes(height * width);
    rotate(height, width, out, bytes(height * width)), SHOW(out, height * width);
  }
  // GATED: thumbnail: fallback
  CASE("thumbnail") rotate(31, 31, bytes(31 * 31), bytes(31 * 31));
  // CHECK: widen: new code
  CASE("widen") SIZES {
    guard_the_start = guarded_start;
    float *out = floats(height * width);
    widen(height, width, out, bytes(2 * height * width)), SHOW(out, height * width);
  }
  // CHECK: smooth: new code
  CASE("smooth") SIZES {
    guard_the_start = guarded_start;
    Byte *image = bytes(height * width);
    smooth(height, width, image), SHOW(image, height * width);
  }
  // WIDE: hash: new code
  CASE("hash") SIZES {
    guard_the_start = guarded_start;
    unsigned *hashes = guarded(height * sizeof *hashes);
    hash(height, width, hashes, bytes(height * width)), SHOW(hashes, height);
  }
  // WIDE: running sums: new code
  CASE("running sums") SIZES {
    guard_the_start = guarded_start;
    float *out = floats(height * width);
    running_sums(height, width, out, floats(height * width)), SHOW(out, height * width);
  }
}
