// Without masks, a store under a condition takes no branch for each lane, and leaves other cells untouched.
// RUN: %compare %s --options= | FileCheck %s
// RUN: %if libgomp %{ %compare %s --options='force;parallel' -lgomp | FileCheck %s %}
// RUN: %if avx2 %{ %compare %s --options= -march=x86-64-v3 | FileCheck %s %}
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR --implicit-check-not=@llvm.masked.store
// IR: select i1 {{.*}}, ptr {{.*}}, ptr
#include "harness.h"

KERNEL void mark(int rows, int columns, unsigned char *marks, const unsigned char *image) {
  for (int x = 0; x < columns; x++)
    for (int y = 0; y < rows; y++)
      if (image[y * columns + x] > 40)
        marks[y * columns + x] = 255;
}

KERNEL void mirror(int rows, int columns, int *out, const int *in) {
  for (int x = 0; x < columns; x++)
    for (int y = 0; y < rows; y++)
      if (in[y * columns + x] & 1)
        out[y * columns + columns - 1 - x] = y;
}

PLAIN int main(void) {
  // CHECK: bytes: new code
  CASE("bytes") EACH(columns, 512, 531) {
    unsigned char *marks = guarded(600 * columns);
    mark(600, columns, marks, (unsigned char *)ints(150 * columns)), SHOW(marks, 600 * columns);
  }
  // All but the first page must not be written, and one vector lies across that border.
  // CHECK: read-only: new code
  CASE("read-only") {
    size_t page = sysconf(_SC_PAGESIZE), bytes = 1024 * 512;
    unsigned char *pages = guarded(bytes + page), *image = guarded(bytes);
    for (size_t at = 0; at < page - 5; at++)
      image[at] = 50;
    mprotect(pages + page, bytes, PROT_READ);
    mark(1024, 512, pages + 5, image), SHOW(pages, bytes);
  }
  // CHECK: backwards: new code
  CASE("backwards") EACH(columns, 512, 531) {
    int *out = ints(600 * columns);
    mirror(600, columns, out, ints(600 * columns)), SHOW(out, 600 * columns);
  }
}
