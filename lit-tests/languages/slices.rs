// Safe Rust, with its bounds checks. If one could fail, the original loop runs, and panics at the
// same element after the same writes.
// REQUIRES: rustc, llvm22
// RUN: %compare %s --options='force;only-func=product' \
// RUN:   --cases=flat,inclusive,nested,struct,chunks,short-result,short-left,short-right | FileCheck %s

use std::hint::black_box;
use std::ops::{Index, IndexMut};
use std::panic::{self, AssertUnwindSafe};

#[inline(never)]
fn flat_product(n: usize, c: &mut [f32], a: &[f32], b: &[f32]) {
    // CHECK-DAG: slices.rs:[[#@LINE+1]]:{{.*}} optimized: packed operands
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

#[inline(never)]
fn inclusive_product(n: usize, c: &mut [f32], a: &[f32], b: &[f32]) {
    // CHECK-DAG: slices.rs:[[#@LINE+1]]:{{.*}} optimized: packed operands
    for i in 0..n {
        for j in 0..=i {
            let mut sum = 0.0;
            for k in 0..=n - 1 {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

#[inline(never)]
fn nested_product(c: &mut [[f32; 37]], a: &[[f32; 37]], b: &[[f32; 37]]) {
    // CHECK-DAG: slices.rs:[[#@LINE+1]]:{{.*}} optimized: packed operands
    for i in 0..c.len() {
        for j in 0..37 {
            for k in 0..b.len() {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

struct Matrix {
    width: usize,
    cells: Vec<f32>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f32;
    fn index(&self, (i, j): (usize, usize)) -> &f32 {
        &self.cells[i * self.width + j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f32 {
        &mut self.cells[i * self.width + j]
    }
}

#[inline(never)]
fn struct_product(c: &mut Matrix, a: &Matrix, b: &Matrix) {
    // CHECK-DAG: slices.rs:[[#@LINE+1]]:{{.*}} optimized: packed operands
    for i in 0..c.width {
        for j in 0..b.width {
            for k in 0..a.width {
                c[(i, j)] += a[(i, k)] * b[(k, j)];
            }
        }
    }
}

#[inline(never)]
fn chunks_product(n: usize, c: &mut [f32], a: &[f32], b: &[f32]) {
    // CHECK-DAG: slices.rs:[[#@LINE+1]]:{{.*}} optimized: packed operands
    for (results, lefts) in c.chunks_exact_mut(n).zip(a.chunks_exact(n)) {
        for (left, rights) in lefts.iter().zip(b.chunks_exact(n)) {
            for (result, right) in results.iter_mut().zip(rights) {
                *result += left * right;
            }
        }
    }
}

fn run(case: &str, n: usize, [c, a, b]: &mut [Matrix; 3]) {
    let (all, most) = (n * n, (n * n).saturating_sub(1));
    match case {
        // CHECK: flat: new code
        "flat" => flat_product(n, &mut c.cells, &a.cells, &b.cells),
        // CHECK: inclusive: new code
        "inclusive" => inclusive_product(n, &mut c.cells, &a.cells, &b.cells),
        // CHECK: nested: new code
        "nested" => nested_product(c.cells.as_chunks_mut().0, a.cells.as_chunks().0, b.cells.as_chunks().0),
        // CHECK: struct: new code
        "struct" => struct_product(c, a, b),
        // CHECK: chunks: new code
        "chunks" => chunks_product(n.max(1), &mut c.cells, &a.cells, &b.cells),
        // CHECK: short-result: fallback
        // CHECK: the len is 80 but the index is 80
        "short-result" => flat_product(n, &mut c.cells[..most], &a.cells, &b.cells),
        // CHECK: short-left: fallback
        // CHECK: the len is 40 but the index is 40
        "short-left" => flat_product(n, &mut c.cells, &a.cells[..all / 2], &b.cells),
        // CHECK: short-right: fallback
        // CHECK: the len is 80 but the index is 80
        "short-right" => inclusive_product(n, &mut c.cells, &a.cells, &b.cells[..most]),
        _ => std::process::abort(),
    }
}

fn main() {
    let case = std::env::args().nth(1).unwrap();
    panic::set_hook(Box::new(|info| println!("{info}")));
    for n in black_box([0, 1, 9, 26, 37]) {
        let filled = |seed| (0..n * n).map(|at| (at * seed % 101) as f32 / 7.0).collect();
        let mut matrices = [3, 5, 11].map(|seed| Matrix { width: n, cells: filled(seed) });
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(&case, n, &mut matrices)));
        println!("{} {:?}", outcome.is_ok(), matrices[0].cells);
    }
}
