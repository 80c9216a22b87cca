//! Explicit steps of the heat equation, each copied back from a scratch grid.

use std::slice;

#[inline(never)]
pub fn diffuse(steps: usize, rows: usize, cols: usize, rate: f64, u: &mut [f64], next: &mut [f64]) {
    for _ in 0..steps {
        for i in 1..rows - 1 {
            for j in 1..cols - 1 {
                let at = i * cols + j;
                let around = u[at - cols] + u[at + cols] + u[at - 1] + u[at + 1];
                next[at] = u[at] + rate * (around - 4.0 * u[at]);
            }
        }
        for i in 1..rows - 1 {
            for j in 1..cols - 1 {
                u[i * cols + j] = next[i * cols + j];
            }
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(
    steps: i32,
    rows: i32,
    cols: i32,
    rate: f64,
    u: *mut f64,
    next: *mut f64,
) {
    let (rows, cols) = (rows as usize, cols as usize);
    let u = unsafe { slice::from_raw_parts_mut(u, rows * cols) };
    let next = unsafe { slice::from_raw_parts_mut(next, rows * cols) };
    diffuse(steps as usize, rows, cols, rate, u, next);
}
