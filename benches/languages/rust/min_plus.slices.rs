//! The min-plus product, with `f32::min`.

use std::slice;

#[inline(never)]
pub fn min_plus(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    for i in 0..n {
        for j in 0..n {
            let mut best = f32::INFINITY;
            for k in 0..n {
                best = best.min(a[i * n + k] + b[k * n + j]);
            }
            c[i * n + j] = best;
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(n: i32, a: *const f32, b: *const f32, c: *mut f32) {
    let n = n as usize;
    let a = unsafe { slice::from_raw_parts(a, n * n) };
    let b = unsafe { slice::from_raw_parts(b, n * n) };
    let c = unsafe { slice::from_raw_parts_mut(c, n * n) };
    min_plus(n, a, b, c);
}
