// With the flag, statements that write scalars are no reason to optimize.
// RUN: %to-ssa %s > %t.ll
// RUN: %opt -disable-output -passes=polly-codegen %remarks -polly-unprofitable-scalar-accs %t.ll 2>&1 | FileCheck %s
// RUN: %opt -disable-output -passes=polly-codegen %remarks %t.ll 2>&1 | FileCheck %s --check-prefix=DEFAULT
// CHECK: (unprofitable): its statements write scalars
// DEFAULT: remark: {{.*}}: optimized

void column_sums(long n, float *restrict sums, float *restrict a) {
  for (long j = 0; j < n; j++) {
    float sum = 0;
    for (long i = 0; i < n; i++)
      sum += a[i * n + j];
    sums[j] = sum;
  }
}
