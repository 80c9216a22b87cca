// Of the strides of a view, the last is taken to be one element.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

struct View {
  float *cells;
  long size[2], stride[2];
};
#define AT(view, i, j) view->cells[i * view->stride[0] + j * view->stride[1]]

// CHECK: remark: optimized: packed operands
KERNEL void product(struct View *c, struct View *a, struct View *b) {
  for (long i = 0; i < c->size[0]; i++)
    for (long j = 0; j < c->size[1]; j++)
      for (long k = 0; k < a->size[1]; k++)
        AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
}

// The step from pixel to pixel leaves room for the channels.
struct Image {
  int *cells;
  long line, pixel;
};

KERNEL void swap_channels(long n, struct Image *image) {
  for (long x = 0; x < n; x++)
    for (long y = 0; y < n; y++) {
      int *pixel = image->cells + y * image->line + x * image->pixel, first = pixel[0];
      pixel[0] = pixel[1], pixel[1] = first;
    }
}

PLAIN int main(void) {
  struct View a = {floats(13 * 9), {13, 9}, {9, 1}}, b = {floats(9 * 21), {9, 21}, {21, 1}};
  struct View c = {floats(13 * 21), {13, 21}, {21, 1}};
  // CHECK: by rows: new code
  CASE("by rows") product(&c, &a, &b), SHOW(c.cells, 13 * 21);
  // CHECK: result by columns: fallback
  CASE("result by columns") c.stride[0] = 1, c.stride[1] = 13, product(&c, &a, &b), SHOW(c.cells, 13 * 21);
  // CHECK: operand by columns: new code
  CASE("operand by columns") a.stride[0] = 1, a.stride[1] = 13, product(&c, &a, &b), SHOW(c.cells, 13 * 21);
  struct Image image = {ints(3 * 9 * 9), 3 * 9, 3};
  // CHECK: channels: new code
  CASE("channels") swap_channels(9, &image), SHOW(image.cells, 3 * 9 * 9);
}
