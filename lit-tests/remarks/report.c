// At exit the program tells how often each nest ran as new code, and why the other runs did not.
// RUN: env POLLY_RS_OPTIONS=report %clang -O2 -gline-tables-only -c %s -o %t.main.o
// RUN: env POLLY_RS_OPTIONS=report %clang -O2 -gline-tables-only -c %s -o %t.other.o -DOTHER
// RUN: clang %t.main.o %t.other.o -pthread -o %t && %t 2>&1 | sort | FileCheck %s --match-full-lines --implicit-check-not=polly-rs

// RUN: env POLLY_RS_OPTIONS=trap-fallback %clang -O2 %s %t.other.o -pthread -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: polly-rs: loop 1 of 'product': trapping in the fallback because the sizes are too small

// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=OFF --implicit-check-not=polly.report --implicit-check-not=atomicrmw
// OFF: define internal {{.*}} @product.polly

#include <pthread.h>
#include <stdio.h>

enum { N = 96, THREADS = 4, CALLS = 5000 };

// Both files have a copy, and they count as one.
// CHECK: polly-rs: {{.*}}report.c:[[@LINE+2]]: new code ran 3 times; the original ran 20001 times because the sizes are too small; the original ran 2 times because arrays or their rows overlap
__attribute__((noinline)) static void product(long n, float *to, float *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        to[j * n + k] += from[k * n + i] * from[i * n + j];
}

extern volatile long small, large;
void in_other_file(float *to, float *from);

#ifdef OTHER
volatile long small = 1, large = N;
void in_other_file(float *to, float *from) { product(large, to, from); }
#else
static float a[N * N], b[N * N];

// CHECK: the program's own destructor still runs
__attribute__((destructor)) static void farewell(void) { puts("the program's own destructor still runs"); }

static void *call_often(void *unused) {
  float to = 0, from = 0;
  for (int call = 0; call < CALLS; call++)
    product(small, &to, &from);
  return unused;
}

int main(void) {
  product(large, a, b), product(large, b, a), in_other_file(a, b);
  product(small, a, b);
  product(large, a, a), in_other_file(b, b);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, call_often, 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], 0);
}
#endif
