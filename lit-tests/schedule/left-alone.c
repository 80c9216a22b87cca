// A nest that would gain is left alone if its function is built for size, or a pragma says so.
// RUN: %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs -fno-caret-diagnostics -S %s -o %t 2>&1 | FileCheck %s
// RUN: %clang -Os -S %s -o %t && clang -Os -S %s -o - | diff - %t
// RUN: clang -Os -fno-vectorize -S -emit-llvm %s -o - | %opt -disable-output -passes=polly-codegen %remarks 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL-COUNT-6: not optimized (unprofitable): the function is optimized for size

#define COLUMNS(name, pragma)                                                                      \
  void name(int n, float a[n][n]) {                                                                \
    for (int j = 0; j < n; j++)                                                                    \
      _Pragma(pragma) for (int i = 1; i < n; i++) a[i][j] += a[i - 1][j];                          \
  }

// CHECK: :[[#@LINE+1]]:{{.*}} a pragma turns loop transformations off
COLUMNS(scalar, "clang loop vectorize(disable)")
// CHECK: :[[#@LINE+1]]:{{.*}} a pragma turns loop transformations off
COLUMNS(whole, "clang loop distribute(disable)")
// CHECK: :[[#@LINE+1]]:{{.*}} a pragma turns loop transformations off
COLUMNS(apart, "nounroll_and_jam")
// CHECK: :[[#@LINE+1]]:{{.*}} optimized: interchanged
COLUMNS(rolled, "nounroll")
// CHECK: :[[#@LINE+1]]:{{.*}} the function is optimized for size
__attribute__((minsize)) COLUMNS(small, "nounroll")

// Nor is time spent on a nest whose vectors are tiles already.
typedef float Tile __attribute__((vector_size(256)));
void by_hand(long n, float weights[restrict n], Tile in[restrict n][n], Tile out[restrict n]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} not optimized (unprofitable)
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      out[j] += weights[i] * in[i][j];
}
