//! The mean and the variance of each column of a row-major table.

use std::slice;

#[inline(never)]
pub fn column_stats(
    rows: usize,
    cols: usize,
    table: &[f64],
    mean: &mut [f64],
    variance: &mut [f64],
) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += table[i * cols + j];
        }
        mean[j] = sum / rows as f64;
        let mut squares = 0.0;
        for i in 0..rows {
            let delta = table[i * cols + j] - mean[j];
            squares += delta * delta;
        }
        variance[j] = squares / rows as f64;
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(
    rows: i32,
    cols: i32,
    table: *const f64,
    mean: *mut f64,
    variance: *mut f64,
) {
    let rows = rows as usize;
    let cols = cols as usize;
    let table = unsafe { slice::from_raw_parts(table, rows * cols) };
    let mean = unsafe { slice::from_raw_parts_mut(mean, cols) };
    let variance = unsafe { slice::from_raw_parts_mut(variance, cols) };
    column_stats(rows, cols, table, mean, variance);
}
