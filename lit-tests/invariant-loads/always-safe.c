// A load that cannot fault has the universe as its context. The user may promise that of arguments.
// RUN: %to-ssa %s > %t.ll
// RUN: %model %t.ll | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: %model %t.ll -polly-allow-dereference-of-all-function-parameters \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PROMISED

int level;

// CHECK-LABEL: Function: global
// CHECK: Execution Context: [n] -> { : }
void global(long n, int *restrict a) {
  for (long i = 0; i < n; i++)
    a[i] = level;
}

// CHECK-LABEL: Function: argument
// PLAIN: Execution Context: [n] -> { : n > 0 }
// PROMISED: Execution Context: [n] -> { : }
void argument(long n, int *restrict a, int *restrict value) {
  for (long i = 0; i < n; i++)
    a[i] = *value;
}
