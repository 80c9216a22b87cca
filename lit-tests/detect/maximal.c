// A region is as large as it can be.
// RUN: %to-ssa %s | %detect | FileCheck %s --implicit-check-not=Valid

void opaque(void);

// CHECK-LABEL: Function neighbours
// CHECK: Valid Region for Scop: for.cond => for.end{{[0-9]+$}}
void neighbours(long n, int *a) {
  for (long i = 0; i < n; i++)
    a[i] = 0;
  for (long i = 0; i < n; i++)
    a[i]++;
}

// CHECK-LABEL: Function parted_by_a_call
// CHECK: Valid Region for Scop: for.cond => for.end{{$}}
// CHECK: Valid Region for Scop: for.cond{{[0-9]+}} => for.end{{[0-9]+}}
void parted_by_a_call(long n, int *a) {
  for (long i = 0; i < n; i++)
    a[i] = 0;
  opaque();
  for (long i = 0; i < n; i++)
    a[i]++;
}

// CHECK-LABEL: Function inside_a_bad_loop
// CHECK: Valid Region for Scop: for.cond1 => for.end{{$}}
void inside_a_bad_loop(long n, int *a) {
  for (long t = 0; t < n; t++) {
    for (long i = t; i < n; i++)
      a[i]++;
    opaque();
  }
}

// CHECK-LABEL: Function no_loop
void no_loop(int *a) { *a = 1; }
