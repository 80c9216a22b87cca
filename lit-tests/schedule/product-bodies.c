// Packing goes by strides, so it takes other bodies, types and domains than a matrix product's.
// RUN: %compare %s --options='force;l1-cache=1024;l2-cache=4096' | FileCheck %s
#include "harness.h"

KERNEL void lower_update(int n, double c[n][n], double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

KERNEL void min_plus(int n, float c[n][n], float a[n][n], float b[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        float path = a[i][k] + b[k][j];
        c[i][j] = path < c[i][j] ? path : c[i][j];
      }
}

KERNEL void widening(int n, int c[restrict n][n], short a[n][n], signed char b[n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void contraction(int n, int m, float c[n][n], float a[n][m][n], float b[n][m][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < m; p++)
        for (int q = 0; q < n; q++)
          c[i][j] += a[i][p][q] * b[q][p][j];
}

// Four values on each side leave registers for a tile of one vector's width.
KERNEL void four_pairs(int n, double c[n][n], double a[4][n][n], double b[4][n][n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += (a[0][i][k] * b[0][k][j] - a[1][i][k] * b[1][k][j]) + (a[2][i][k] * b[2][k][j] - a[3][i][k] * b[3][k][j]);
}

#define SIZES EACH(n, 0, 1, 2, 7, 9, 17, 67)

PLAIN int main(void) {
  // CHECK: triangle: new code
  CASE("triangle") SIZES {
    double *c = doubles(n * n);
    lower_update(n, (void *)c, (void *)doubles(n * n)), SHOW(c, n * n);
  }
  // CHECK: min-plus: new code
  CASE("min-plus") SIZES {
    float *c = floats(n * n);
    min_plus(n, (void *)c, (void *)floats(n * n), (void *)floats(n * n)), SHOW(c, n * n);
  }
  // CHECK: integers: new code
  CASE("integers") SIZES {
    int *c = ints(n * n);
    widening(n, (void *)c, (void *)floats(n * n), (void *)floats(n * n)), SHOW(c, n * n);
  }
  // CHECK: four pairs: new code
  CASE("four pairs") SIZES {
    double *c = doubles(n * n);
    four_pairs(n, (void *)c, (void *)doubles(4 * n * n), (void *)doubles(4 * n * n)), SHOW(c, n * n);
  }
  // CHECK: contraction: new code
  CASE("contraction") SIZES EACH(m, 1, 3) {
    float *c = floats(n * n);
    contraction(n, m, (void *)c, (void *)floats(n * m * n), (void *)floats(n * m * n)), SHOW(c, n * n);
  }
}
