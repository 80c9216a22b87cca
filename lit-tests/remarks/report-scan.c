// A scan that fails is named as the cause, whether at the first value or at a later one.
// RUN: env POLLY_RS_OPTIONS=report %clang -O2 -gline-tables-only %s -o %t && %t 2>&1 | FileCheck %s

enum { N = 96 };
volatile long size = N;
float a[N * N], b[N * N], c[N * N];

// CHECK: report-scan.c:[[@LINE+2]]: new code ran 1 times; the original ran 2 times because the scan of the data failed{{$}}
__attribute__((noinline)) void product(long n, float *c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (long j = 0; j < n; j++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  for (int at = 0; at < N * N; at++)
    a[at] = 1;
  product(size, c, a, b);
  a[N * N - 1] = 0, product(size, c, a, b);
  a[0] = 0, product(size, c, a, b);
}
