// In a handler of Windows' or WebAssembly's exceptions, a call that does not name the handler is unreachable.
// DEFINE: %{check} = FileCheck %s --implicit-check-not='call {{[^@]*}}@{{[^l].*\)( #[0-9]+)?$}}'
// DEFINE: %{parent} = llvm-extract -S --func=f
// RUN: %clang --target=x86_64-windows-msvc -O2 -S -emit-llvm %s -o - | %{parent} | %{check}
// RUN: %clang --target=wasm32-wasi -msimd128 -fwasm-exceptions -O2 -S -emit-llvm %s -o - | %{parent} \
// RUN:   | FileCheck %s --check-prefix=WASM
// Without a function of its own, the new code calls the libraries from the handler.
// RUN: clang --target=x86_64-windows-msvc -O1 -S -emit-llvm %s -o - \
// RUN:   | %opt -S -passes='polly-codegen<force;parallel>' | %{parent} | %{check}
// CHECK: call {{.*}}{{@f.polly\(|@GOMP_parallel}}{{.*}}"funclet"
// WASM: call {{.*}}@f.polly({{.*}}"funclet"
#include "product.h"

float a[128][128], c[128][128];
void risky();

extern "C" void f(int n) {
  try {
    risky();
  } catch (...) {
    PRODUCT(n, c, a, a)
  }
}
