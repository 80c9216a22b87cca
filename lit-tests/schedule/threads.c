// Both OpenMP runtimes link, and the number of threads does not change the result.
// REQUIRES: libgomp, libomp
// RUN: clang -O2 %s -o %t.plain && %t.plain > %t.expected
// RUN: env POLLY_RS_OPTIONS='parallel;trap-fallback' %clang -O2 -g -fverify-intermediate-code -Rpass=polly-rs -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: clang %t.o -fopenmp=libgomp -o %t.gomp
// RUN: clang %t.o %libomp -o %t.omp
// RUN: for runtime in gomp omp; do for count in 1 2 5; do \
// RUN:   OMP_WAIT_POLICY=passive OMP_NUM_THREADS=$count %t.$runtime > %t.actual 2> %t.threads && diff %t.expected %t.actual && \
// RUN:   grep -x "$count threads" %t.threads || exit; done; done
#include "squares.h"
#include <dirent.h>

KERNEL void product(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands{{.*}}ran on threads
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void private_scalar(SQUARES) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized: {{.*}}ran on threads
  for (int i = 0; i < n; i++) {
    double last = 0;
    for (int j = 0; j < n; j++)
      b[i][j] = last = 0.5 * last + a[i][j];
  }
}

PLAIN int count_threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));)
    count += task->d_name[0] != '.';
  return count;
}

PLAIN int main(void) {
  run_on_squares(product, 203), run_on_squares(private_scalar, 601);
  fprintf(stderr, "%d threads\n", count_threads());
}
