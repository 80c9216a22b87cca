// Arrays get their dimensions back, however the source spells them.
// RUN: %to-ssa %s | %model | FileCheck %s

// CHECK-LABEL: Function: fixed
// CHECK: float MemRef_a[*][30];
// CHECK: -> MemRef_a[i0, i1] }
void fixed(float a[][30]) {
  for (long i = 0; i < 20; i++)
    for (long j = 0; j < 30; j++)
      a[i][j] = 0;
}

// CHECK-LABEL: Function: variable
// CHECK: double MemRef_a[*][m];
// CHECK: -> MemRef_a[i0, i1] }
void variable(long n, long m, double a[n][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] = 0;
}

// CHECK-LABEL: Function: flat
// CHECK: i16 MemRef_a[*][m][k];
// CHECK: -> MemRef_a[i0, i1, i2] }
void flat(int n, int m, int k, short *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < k; l++)
        a[(i * m + j) * k + l] = 0;
}

// CHECK-LABEL: Function: walking
// CHECK: i32 MemRef_a[*];
// CHECK: -> MemRef_a[2i0] }
void walking(long n, int *a) {
  for (long i = 0; i < n; i++, a += 2)
    *a = 0;
}
