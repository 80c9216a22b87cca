// A new function takes what belongs to the code, and nothing that belongs to the symbol.
// DEFINE: %{ir} = %clang -O2 -S -emit-llvm -fverify-intermediate-code %s -o -
// RUN: %{ir} --target=x86_64-linux-gnu -pg -mfentry -fstack-protector-all -mno-red-zone -fno-builtin-memset \
// RUN:   -D'MARK=section(".fast"), patchable_function_entry(4), visibility("protected"), aligned(256)' \
// RUN:   | FileCheck %s --check-prefix=LINUX
// RUN: %{ir} --target=x86_64-windows-msvc -DMARK=dllexport | FileCheck %s --check-prefix=WINDOWS
// RUN: %{ir} --target=wasm32-wasi -msimd128 -D'MARK=export_name("run")' | FileCheck %s --check-prefix=WASM
// LLVM 18 has this protection as a flag of the module.
// RUN: %if !llvm18 %{ %{ir} --target=aarch64-linux-gnu -mbranch-protection=standard -DMARK=hot \
// RUN:   | FileCheck %s --check-prefix=ARM64 %}

// LINUX: define internal {{[a-z0-9]*}} @f.polly({{.*}}) #[[MADE:[0-9]+]] section ".fast" {
// LINUX: attributes #[[MADE]] = { noinline noredzone nounwind sspreq
// LINUX-NOT: {{fentry|patchable}}
// LINUX-SAME: "no-builtin-memset"
// LINUX-NOT: patchable
// LINUX-SAME: }
// WINDOWS: define internal {{[a-z0-9]*}} @f.polly(
// WASM: define internal {{.*}} @f.polly({{.*}}) #[[MADE:[0-9]+]]
// WASM: attributes #[[MADE]] = {
// WASM-NOT: export
// WASM-SAME: }
// ARM64: define internal {{.*}} @f.polly({{.*}}) #[[MADE:[0-9]+]]
// ARM64: attributes #[[MADE]] = { hot {{.*}}"sign-return-address"

// Under an attribute that is not known to be safe, the new code stays in the function and calls nothing.
// DEFINE: %{forced} = env POLLY_RS_OPTIONS='force;parallel' %{ir}
// DEFINE: %{in-place} = FileCheck %s --check-prefix=IN-PLACE --implicit-check-not='call {{.*}}@{{f\.|malloc|GOMP}}'
// RUN: %{forced} --target=armv7a-linux-gnueabihf -w -D'MARK=interrupt("FIQ")' -fno-discard-value-names | %{in-place}
// RUN: %{forced} --target=riscv64-linux-gnu -DMARK=interrupt -fno-discard-value-names | %{in-place}
// RUN: %to-ssa %s -DMARK=used | sed 's/^attributes #0 = {/& "of-the-future"/' \
// RUN:   | %opt -S -passes='polly-codegen<force;parallel>' | %{in-place}
// IN-PLACE: polly.

#include "product.h"

int a[128][128], b[128][128], c[128][128], n;

__attribute__((MARK)) void f(void) { PRODUCT(n, c, a, b) }
