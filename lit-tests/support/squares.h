// Runs kernels that take a size and three square arrays of it, and shows all three.
#pragma once

#include "harness.h"

#define SQUARES int n, double a[n][n], double b[n][n], double c[n][n]
#define RUN_AT(kernel, ...) CASE(#kernel) EACH(n, __VA_ARGS__) run_on_squares(kernel, n)

// The diagonal of `a` dominates, so that elimination stays finite.
HELPER void run_on_squares(void (*kernel)(SQUARES), int n) {
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += 100 * n;
  kernel(n, (double(*)[n])a, (double(*)[n])b, (double(*)[n])c);
  SHOW(a, n * n), SHOW(b, n * n), SHOW(c, n * n);
}
