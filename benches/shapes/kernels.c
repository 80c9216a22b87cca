// Compiled twice, with and without the plugin, under the names that NAME gives.
#include "shapes.h"

#define KERNEL(name)                                                           \
  void NAME(name)(long m, long n, long p, const IN *a, const IN *b, OUT *c)

KERNEL(product) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      OUT sum = 0;
      for (long k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL(product_by_rows) {
  for (long i = 0; i < m; i++)
    for (long k = 0; k < p; k++) {
      OUT scale = a[i * p + k];
      for (long j = 0; j < n; j++)
        c[i * n + j] += scale * b[k * n + j];
    }
}

KERNEL(dot_products) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      OUT sum = 0;
      for (long k = 0; k < p; k++)
        sum += a[i * p + k] * b[j * p + k];
      c[i * n + j] = sum;
    }
}

KERNEL(nearest) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      OUT sum = 0;
      for (long k = 0; k < p; k++)
        sum += (a[i * p + k] - b[j * p + k]) * (a[i * p + k] - b[j * p + k]);
      c[i] = sum < c[i] ? sum : c[i];
    }
}

KERNEL(filter) {
  for (long i = 0; i < m; i++) {
    OUT sum = 0;
    for (long k = 0; k < n; k++)
      sum += a[i + k] * b[k];
    c[i] = sum;
  }
}

KERNEL(row_sums) {
  for (long i = 0; i < m; i++) {
    OUT sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[i * n + j] * b[j];
    c[i] = sum;
  }
}

KERNEL(column_sums) {
  for (long j = 0; j < n; j++) {
    OUT sum = 0;
    for (long i = 0; i < m; i++)
      sum += a[i * n + j] * b[i];
    c[j] = sum;
  }
}

KERNEL(transpose) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      c[j * m + i] = a[i * n + j];
}

KERNEL(smooth_rows) {
  for (long i = 0; i < m; i++) {
    OUT state = 0;
    for (long j = 0; j < n; j++)
      c[i * n + j] = state = (state + a[i * n + j]) / 2;
  }
}

KERNEL(alignment) {
  for (long i = 1; i < m; i++)
    for (long j = 1; j < n; j++) {
      OUT up = c[(i - 1) * n + j], left = c[i * n + j - 1];
      c[i * n + j] = (up < left ? up : left) + (a[i] != b[j]);
    }
}
