//! The inner products of all pairs of columns, with an inclusive range.

use std::slice;

#[inline(never)]
pub fn gram(rows: usize, cols: usize, x: &[f64], g: &mut [f64]) {
    for i in 0..cols {
        for j in 0..=i {
            let mut sum = 0.0;
            for r in 0..rows {
                sum += x[r * cols + i] * x[r * cols + j];
            }
            g[i * cols + j] = sum;
            g[j * cols + i] = sum;
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(rows: i32, cols: i32, x: *const f64, g: *mut f64) {
    let rows = rows as usize;
    let cols = cols as usize;
    let x = unsafe { slice::from_raw_parts(x, rows * cols) };
    let g = unsafe { slice::from_raw_parts_mut(g, cols * cols) };
    gram(rows, cols, x, g);
}
