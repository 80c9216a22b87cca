// The log and the host's trace show each stage, even one that fails.
// RUN: env POLLY_RS_LOG=info %clang -O2 -c %s -o %t.o -ftime-trace=%t.json -ftime-trace-granularity=0 2>&1 | FileCheck %s
// RUN: grep -o '"name":"polly-rs: [a-z-]*' %t.json | FileCheck %s
// CHECK: {{ }}extract
// CHECK: {{ }}simplify
// CHECK: {{ }}detect
// CHECK: {{ }}generate
// CHECK: {{ }}other
// CHECK: {{ }}clean-up

// RUN: env POLLY_RS_LOG=info POLLY_RS_OPTIONS=inject=panic:simplify %clang -O2 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAILED
// FAILED: simplify: {{[0-9]+}} us, {{[0-9]+}} isl operations
void product(long n, float *restrict c, float *a, float *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
