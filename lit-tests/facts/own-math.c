// A function with the name of one of libm's is the library's only if LLVM takes it to be, and its
// body is elsewhere.
// RUN: %clang -O2 -DOWN=static -Rpass-missed=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s
// RUN: %clang -O2 -DOWN= -Rpass-missed=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s
// RUN: %clang -O2 -fno-builtin-tanh -Rpass-missed=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s
// RUN: %clang -O2 -ffreestanding -Rpass-missed=polly-rs -S %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: the call to 'tanh' may have side effects

// RUN: env POLLY_RS_OPTIONS=force %clang -O2 -Rpass=polly-rs -S %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: remark: optimized

#ifdef OWN
double history;
__attribute__((noinline)) OWN double tanh(double x) { return history = history / 2 + x; }
#else
double tanh(double);
#endif

void transpose(long n, double *to, double *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[j * n + i] = tanh(from[j * n + i]);
}
