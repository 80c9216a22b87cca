// A matrix product whose sizes and pointers are loaded from structs.
#ifndef REAL
#define REAL double
#endif

struct matrix {
  int rows, cols;
  REAL *data;
};

#define AT(m, i, j) ((m)->data[(i) * (m)->cols + (j)])

void kernel(const struct matrix *a, const struct matrix *b, struct matrix *c) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      AT(c, i, j) = 0;
      for (int k = 0; k < a->cols; k++)
        AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
    }
}

#ifdef BENCH_DRIVER
BENCHMARK(linear_algebra, 500) {
  size_t rows = EXTENT(n), cols = EXTENT(n), terms = EXTENT(n);
  WORK(rows * cols * terms);
  struct matrix left = {rows, terms, INPUT(REAL, rows * terms)};
  struct matrix right = {terms, cols, INPUT(REAL, terms * cols)};
  struct matrix product = {rows, cols, OUTPUT(REAL, rows * cols)};
  MEASURE(&left, &right, &product);
}
#endif
