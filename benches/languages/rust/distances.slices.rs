//! Euclidean distances between two sets of points.

use std::slice;

#[inline(never)]
pub fn distances(m: usize, n: usize, dims: usize, x: &[f32], y: &[f32], distance: &mut [f32]) {
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for d in 0..dims {
                let delta = x[i * dims + d] - y[j * dims + d];
                sum += delta * delta;
            }
            distance[i * n + j] = sum.sqrt();
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(
    m: i32,
    n: i32,
    dims: i32,
    x: *const f32,
    y: *const f32,
    distance: *mut f32,
) {
    let m = m as usize;
    let n = n as usize;
    let dims = dims as usize;
    let x = unsafe { slice::from_raw_parts(x, m * dims) };
    let y = unsafe { slice::from_raw_parts(y, n * dims) };
    let distance = unsafe { slice::from_raw_parts_mut(distance, m * n) };
    distances(m, n, dims, x, y, distance);
}
