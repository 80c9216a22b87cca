//! Filters a padded image with a square filter of any size.

use std::slice;

#[inline(never)]
pub fn convolve(
    height: usize,
    width: usize,
    size: usize,
    image: &[f32],
    filter: &[f32],
    out: &mut [f32],
) {
    let stride = width + size - 1;
    for y in 0..height {
        for x in 0..width {
            let mut sum = 0.0;
            for dy in 0..size {
                for dx in 0..size {
                    sum += image[(y + dy) * stride + x + dx] * filter[dy * size + dx];
                }
            }
            out[y * width + x] = sum;
        }
    }
}

/// The driver's entry point.
///
/// # Safety
/// The buffers must not overlap, and must be as long as the sizes imply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(
    height: i32,
    width: i32,
    size: i32,
    image: *const f32,
    filter: *const f32,
    out: *mut f32,
) {
    let height = height as usize;
    let width = width as usize;
    let size = size as usize;
    let image = unsafe { slice::from_raw_parts(image, (height + size - 1) * (width + size - 1)) };
    let filter = unsafe { slice::from_raw_parts(filter, size * size) };
    let out = unsafe { slice::from_raw_parts_mut(out, height * width) };
    convolve(height, width, size, image, filter, out);
}
