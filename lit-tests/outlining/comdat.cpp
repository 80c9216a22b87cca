// Of an inline function's new code, the linker keeps one copy, and the one that is called.
// RUN: %clang -O2 -c %s -DUSER=first -o %t.first.o
// RUN: %clang -O2 -c %s -DUSER=main -o %t.main.o
// RUN: clang++ -fuse-ld=lld %t.first.o %t.main.o -o %t && %t && llvm-nm %t | FileCheck %s
// The same where the other module's copy wins, and this one's is only there to be inlined.
// RUN: %clang -O2 -c %s -DUSER=main -flto -o %t.main.bc
// RUN: clang++ -fuse-ld=lld -flto -Wl,-mllvm,-inline-threshold=100000 %t.first.o %t.main.bc -o %t && %t
// CHECK: squarei.polly{{$}}
// CHECK-NOT: squarei.polly{{$}}
#include "product.h"

inline float a[100][100], c[100][100];
inline volatile int size = 100;

inline void square(int n) { PRODUCT(n, c, a, a) }

// Keeps the calls from being inlined before the plugin runs.
#define CALL [[clang::noinline]]

int USER() {
  a[1][1] = 3;
  CALL square(size);
  return c[1][1] != 9;
}
