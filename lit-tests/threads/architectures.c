// Each architecture hands its floating-point mode to the workers. Where we do not know how, only
// integer code runs on threads.
// DEFINE: %{build} = env POLLY_RS_OPTIONS='force;parallel' %clang -O2 -c %s -o %t.o
// DEFINE: %{code} = llvm-objdump -dr %t.o | FileCheck %s
// RUN: %{build} -DT=float --target=x86_64-windows-msvc && %{code} -DSET=ldmxcsr
// RUN: %{build} -DT=float --target=i386-linux-gnu -march=i686 && %{code} -DSET=fldcw
// RUN: %{build} -DT=float --target=arm64-apple-macos && %{code} -DSET=FPCR
// RUN: %{build} -DT=float --target=armv7a-linux-gnueabihf -mthumb && %{code} -DSET=vmsr
// RUN: %{build} -DT=float --target=riscv64-linux-gnu -march=rv64gc && %{code} -DSET=fsrm
// RUN: %{build} -DT=float --target=powerpc64le-linux-gnu && %{code} -DSET=mtfsf
// RUN: %{build} -DT=int --target=s390x-linux-gnu && %{code} -DSET=polly_subfn
// RUN: %{build} -DT=float --target=s390x-linux-gnu && llvm-nm %t.o | not grep GOMP
// CHECK-DAG: GOMP_parallel
// CHECK-DAG: [[SET]]

void scale(int n, T a[n][n], T by) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= by;
}
