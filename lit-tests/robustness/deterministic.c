// The same input gives the same bytes, whatever the addresses and the seeds of hash tables.
// RUN: %to-ssa %s -g > %t.ll
// RUN: %opt -S -passes='polly-codegen<force>' %t.ll > %t.first.ll
// RUN: FileCheck %s < %t.first.ll
// RUN: for run in 1 2 3 4 5; do \
// RUN:   %opt -S -passes='polly-codegen<force>' %t.ll | cmp - %t.first.ll || exit 1; \
// RUN: done
// CHECK: polly.merge_new_and_old:

struct sizes {
  int rows, columns, terms;
};

double mixed(struct sizes *s, int debug, double *c, double *a, double *b, int *marks) {
  double largest = 0, last = 0;
  for (int i = 0; i < s->rows; i++)
    for (int j = 0; j < s->columns; j++) {
      double sum = 0;
      for (int k = 0; k < s->terms; k++)
        sum += a[i * s->terms + k] * b[k * s->columns + j];
      if (debug)
        __builtin_printf("next");
      if (sum > largest)
        largest = sum, marks[j] = i;
      last = c[i * s->columns + j] = sum;
    }
  return largest + last;
}
