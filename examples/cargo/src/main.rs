//! Times one matrix product, and prints a checksum of its bits. The argument is the size.

use std::{env, num::ParseIntError, time::Instant};

fn main() -> Result<(), ParseIntError> {
    let n: usize = env::args().nth(1).map_or(Ok(900), |size| size.parse())?;
    let a: Vec<f32> = (0..n * n).map(|i| (i % 101) as f32 / 97.0).collect();
    let b: Vec<f32> = (0..n * n).map(|i| (i % 103) as f32 / 89.0).collect();
    let mut c = vec![0.0; n * n];

    let start = Instant::now();
    product::multiply(n, &a, &b, &mut c);
    let elapsed = start.elapsed().as_secs_f64();

    let checksum = c.iter().fold(0u32, |sum, cell| sum.wrapping_mul(31).wrapping_add(cell.to_bits()));
    println!("{elapsed:.4} s, checksum {checksum:08x}");
    Ok(())
}
