//! The textbook matrix product, with checked flat indices.

use std::slice;

#[inline(never)]
pub fn multiply(m: usize, n: usize, p: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..p {
                sum += a[i * p + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(m: i32, n: i32, p: i32, a: *const f32, b: *const f32, c: *mut f32) {
    let m = m as usize;
    let n = n as usize;
    let p = p as usize;
    let a = unsafe { slice::from_raw_parts(a, m * p) };
    let b = unsafe { slice::from_raw_parts(b, p * n) };
    let c = unsafe { slice::from_raw_parts_mut(c, m * n) };
    multiply(m, n, p, a, b, c);
}
