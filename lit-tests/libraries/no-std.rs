// A Rust program without `std` or a C library links, and runs the new code. Ordinary Rust has the heap.
// REQUIRES: rustc, llvm22, x86
// DEFINE: %{rustc} = env RUSTC_BOOTSTRAP=1 POLLY_RS_OPTIONS=trap-fallback rustc -O --edition=2021 -Zllvm-plugins=%plugin
// RUN: %{rustc} %s -Cpanic=abort -Crelocation-model=static -Clink-args='-nostdlib -static' -o %t \
// RUN:   -Cremark=polly-rs -Cdebuginfo=1 -Ccodegen-units=1 2>&1 | FileCheck %s
// RUN: %t
// RUN: %{rustc} %s --crate-type=lib --emit=llvm-ir -o - | FileCheck %s --check-prefix=UNWINDING
// CHECK: optimized: {{.*}}packed
// UNWINDING: declare extern_weak {{.*}}@malloc(
#![no_std]
#![no_main]

use core::hint::black_box;

const SIZE: usize = 150;
static mut A: [f32; SIZE * SIZE] = [0.0; SIZE * SIZE];
static mut C: [f32; SIZE * SIZE] = [0.0; SIZE * SIZE];

#[inline(never)]
fn square(n: usize, c: &mut [f32], a: &[f32]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * a[k * n + j];
            }
        }
    }
}

fn exit(status: usize) -> ! {
    unsafe { core::arch::asm!("syscall", in("rax") 60, in("rdi") status, options(noreturn)) }
}

#[no_mangle]
extern "C" fn run() -> ! {
    let (a, c) = unsafe { (&mut *(&raw mut A), &mut *(&raw mut C)) };
    (a[3 * SIZE + 149], a[149 * SIZE + 5]) = (6.0, 7.0);
    square(black_box(SIZE), black_box(&mut c[..]), black_box(&a[..]));
    exit(usize::from(c[3 * SIZE + 5] != 42.0))
}

core::arch::global_asm!(".globl _start", "_start: call run");

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
