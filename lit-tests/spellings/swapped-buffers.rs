// `mem::swap` moves pointers as integers, and lengths with them. Those are taken to be equal.
// REQUIRES: rustc, llvm22
// RUN: %compare %s --options='force;only-func=diffuse' --cases=vectors,slices,longer,shorter | FileCheck %s

use std::hint::black_box;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

#[inline(never)]
fn diffuse_vectors(a: &mut Vec<f64>, b: &mut Vec<f64>, n: usize, steps: usize) {
    // CHECK-DAG: swapped-buffers.rs:[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
    for _ in 0..steps {
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                b[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]);
            }
        }
        mem::swap(a, b);
    }
}

#[inline(never)]
fn diffuse_slices<'a>(mut a: &'a mut [f64], mut b: &'a mut [f64], steps: usize) {
    // CHECK-DAG: swapped-buffers.rs:[[#@LINE+1]]:{{.*}} optimized: tiled across time steps
    for _ in 0..steps {
        for i in 1..a.len() - 1 {
            b[i] = 0.5 * (a[i - 1] + a[i + 1]);
        }
        mem::swap(&mut a, &mut b);
    }
}

fn run(case: &str, n: usize, steps: usize, a: &mut Vec<f64>, b: &mut Vec<f64>) {
    match case {
        // CHECK: vectors: new code
        "vectors" => {}
        // CHECK: slices: new code
        "slices" => return diffuse_slices(a, b, steps),
        // CHECK: longer: fallback
        "longer" => b.push(1.0),
        // CHECK: shorter: fallback
        // CHECK: index out of bounds
        "shorter" => b.truncate(n * n - n),
        _ => std::process::abort(),
    }
    diffuse_vectors(a, b, n, steps);
}

fn main() {
    let case = std::env::args().nth(1).unwrap();
    panic::set_hook(Box::new(|info| println!("{info}")));
    for (n, steps) in black_box([(3, 0), (3, 1), (9, 2), (40, 3), (70, 67)]) {
        let [mut a, mut b]: [Vec<f64>; 2] = [3, 5].map(|seed| (0..n * n).map(|at| (at * seed % 101) as f64).collect());
        b.reserve(100);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(&case, n, steps, &mut a, &mut b)));
        println!("{} {} {} {a:?} {b:?}", outcome.is_ok(), a.capacity(), b.capacity());
    }
}
