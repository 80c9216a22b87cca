// Each processor gets the widest dot instruction that it has, and none that it lacks.
// DEFINE: %{build} = env POLLY_RS_OPTIONS=force %clang -O2 -S %s -o -
// DEFINE: %{x86} = %{build} --target=x86_64-linux-gnu
// RUN: %{x86} -march=cascadelake | FileCheck %s -DPRODUCT=vpdpbusd -DREGISTER=zmm
// RUN: %{x86} -march=cascadelake -mprefer-vector-width=256 | FileCheck %s -DPRODUCT=vpdpbusd -DREGISTER=ymm
// RUN: %{x86} -march=alderlake | FileCheck %s -DPRODUCT=vpdpbusd -DREGISTER=ymm
// RUN: %{x86} -march=alderlake -mno-avx | FileCheck %s -DPRODUCT=pmaddwd -DREGISTER=xmm
// RUN: %{x86} -march=x86-64-v4 | FileCheck %s -DPRODUCT=vpmaddwd -DREGISTER=zmm
// RUN: %{x86} | FileCheck %s -DPRODUCT=pmaddwd -DREGISTER=xmm
// RUN: %{build} --target=aarch64-linux-gnu -mcpu=neoverse-n1 | FileCheck %s --check-prefix=ARM
// The back end must finish where the vectors are wider than those instructions.
// RUN: %{x86} -march=sandybridge > /dev/null
// RUN: %{x86} -march=cascadelake -mno-avx512bw > /dev/null
// RUN: env POLLY_RS_OPTIONS='force;vector-bits=1024' %clang -O2 -S %s -o /dev/null --target=x86_64-linux-gnu -march=cascadelake
// RUN: env POLLY_RS_OPTIONS='force;cpus=x86-64-v4' %clang -O2 -S %s -o /dev/null --target=x86_64-linux-gnu

// CHECK-DAG: [[PRODUCT]] {{.*}}[[REGISTER]]
// ARM: sdot
void product(long n, int c[restrict n][n], signed char a[n][n], signed char b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

// CHECK-DAG: psadbw {{.*}}[[REGISTER]]
void distances(long n, int c[restrict n][n], unsigned char a[n][n], unsigned char b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i][j] += __builtin_abs(a[i][k] - b[j][k]);
}
