// What the kernels and the driver of the sweep share. The build chooses the
// types: IN for operands, and OUT for results.
#include <stddef.h>

typedef void Kernel(long m, long n, long p, const IN *a, const IN *b, OUT *c);

// Each kernel with how many of the sizes m, n and p it uses.
#define EACH_KERNEL(DO)                                                        \
  DO(product, 3)                                                               \
  DO(product_by_rows, 3)                                                       \
  DO(dot_products, 3)                                                          \
  DO(nearest, 3)                                                               \
  DO(filter, 2)                                                                \
  DO(row_sums, 2)                                                              \
  DO(column_sums, 2)                                                           \
  DO(transpose, 2)                                                             \
  DO(smooth_rows, 2)                                                           \
  DO(alignment, 2)
