// A nest that cannot gain is declined before it is simplified and planned.
// RUN: POLLY_RS_LOG=info %clang -O2 -S %s -o /dev/null 2>&1 | FileCheck %s
typedef struct {
  double re, im;
} Complex;

#define ROW_SUM(end)                                                                               \
  double re = 0, im = 0;                                                                           \
  for (long j = 0; j < end; j++) {                                                                 \
    re += a[i][j].re * x[j].re - a[i][j].im * x[j].im;                                             \
    im += a[i][j].re * x[j].im + a[i][j].im * x[j].re;                                             \
  }

// CHECK-NOT: simplify:
// CHECK:     solve: not optimized (unprofitable): no better order
void solve(long n, Complex a[restrict n][n], Complex x[restrict n]) {
  for (long i = 0; i < n; i++) {
    ROW_SUM(i)
    x[i].re -= re, x[i].im -= im;
  }
}

// These rows read only what later ones overwrite, so they can run in lanes.
// CHECK: simplify:
// CHECK: multiply: {{(not )?}}optimized
void multiply(long n, Complex a[restrict n][n], Complex x[restrict n]) {
  for (long i = n - 1; i >= 0; i--) {
    ROW_SUM(i)
    x[i].re += re, x[i].im += im;
  }
}
