// A product is found however its loops and addresses are written.
// RUN: %compare %s -O3 | FileCheck %s
#include "squares.h"

KERNEL void running_pointers(SQUARES) {
  double *result = *c;
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double *left = a[i], *right = &b[0][j], sum = 0;
      for (int k = n; k--; right += n)
        sum += *left++ * *right;
      *result++ = sum;
    }
}

KERNEL void tiled_by_hand(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int top = 0; top < n; top += 32)
    for (int first = 0; first < n; first += 32)
      for (int i = top; i < (top + 32 < n ? top + 32 : n); i++)
        for (int k = first; k < (first + 32 < n ? first + 32 : n); k++)
          for (int j = 0; j < n; j++)
            c[i][j] += a[i][k] * b[k][j];
}

KERNEL void interleaved(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n / 2; j++) {
      double real = 0, imaginary = 0;
      for (int k = 0; k < n / 2; k++) {
        real += a[i][2 * k] * b[k][2 * j] - a[i][2 * k + 1] * b[k][2 * j + 1];
        imaginary += a[i][2 * k] * b[k][2 * j + 1] + a[i][2 * k + 1] * b[k][2 * j];
      }
      c[i][2 * j] = real, c[i][2 * j + 1] = imaginary;
    }
}

KERNEL void nearest(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
  for (int i = 0; i < n; i++) {
    double least = 1e300;
    int index = 0;
    for (int j = 0; j < n; j++) {
      double distance = 0;
      for (int k = 0; k < n; k++)
        distance += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
      if (distance < least)
        least = distance, index = j;
    }
    c[0][i] = index;
  }
}

// LLVM splits off the first row, whose sums are empty, and the counter then has two steps.
KERNEL void first_row_apart(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: split a triangular recurrence
  for (int i = 0; i < n; i++) {
    for (int k = i; k < n; k++) {
      double sum = 0;
      for (int j = 0; j < i; j++)
        sum += b[i][j] * c[j][k];
      c[i][k] = a[i][k] - sum;
    }
    for (int k = i + 1; k < n; k++) {
      double sum = 0;
      for (int j = 0; j < i; j++)
        sum += b[k][j] * c[j][i];
      b[k][i] = (a[k][i] - sum) / c[i][i];
    }
  }
}

PLAIN int main(void) {
  // CHECK: running_pointers: new code
  RUN_AT(running_pointers, 0, 1, 2, 9, 35, 67);
  // CHECK: tiled_by_hand: new code
  RUN_AT(tiled_by_hand, 0, 1, 2, 9, 35, 67);
  // CHECK: interleaved: new code
  RUN_AT(interleaved, 0, 1, 2, 9, 35, 67);
  // CHECK: nearest: new code
  RUN_AT(nearest, 0, 1, 2, 9, 35, 67);
  // CHECK: first_row_apart: new code
  RUN_AT(first_row_apart, 0, 1, 2, 9, 35, 67);
}
