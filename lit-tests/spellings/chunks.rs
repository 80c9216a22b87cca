// Parts of a slice, whose lengths allow for a slice that ends early.
// REQUIRES: rustc
// RUN: %compare %s --cases=zipped,counted,stepped,others,short-left,short-right,short-result,short-column,few-sums | FileCheck %s
// CHECK: zipped: new code
// CHECK: counted: new code
// CHECK: stepped: new code
// CHECK: others: new code
// CHECK: short-left: fallback
// CHECK: short-right: fallback
// CHECK: short-result: fallback
// CHECK: short-column: fallback
// CHECK: few-sums: fallback

#[inline(never)]
#[no_mangle]
pub fn zipped(left: &[f32], right: &[f32], result: &mut [f32], depth: usize, width: usize) {
    for (cells, row) in result.chunks_mut(width).zip(left.chunks(depth)) {
        for (cell, column) in cells.iter_mut().zip(right.chunks(depth)) {
            *cell = row.iter().zip(column).fold(0.0, |sum, (x, y)| sum + x * y);
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn counted(left: &[f32], right: &[f32], result: &mut [f32], depth: usize, width: usize) {
    let mut i = 0;
    for cells in result.chunks_mut(width) {
        for (j, cell) in cells.iter_mut().enumerate() {
            for k in 0..depth {
                *cell += left[i * depth + k] * right[k * width + j];
            }
        }
        i += 1;
    }
}

#[inline(never)]
#[no_mangle]
pub fn stepped(left: &[f32], right: &[f32], result: &mut [f32], depth: usize, width: usize) {
    for (cells, row) in result.chunks_exact_mut(width).zip(left.chunks_exact(depth)) {
        for (j, cell) in cells.iter_mut().enumerate() {
            let column = right[j..].iter().step_by(width);
            *cell = row.iter().zip(column).map(|(x, y)| x * y).sum();
        }
    }
}

// The bounds check of `sums` does not change in the inner loop, so LLVM makes a copy of that for its failure.
#[inline(never)]
#[no_mangle]
pub fn others(values: &[f32], sums: &mut [f32]) {
    for own in 0..values.len() {
        for other in 0..values.len() {
            if own != other {
                sums[own] += values[other] / (1.0 + values[own] * values[other]);
            }
        }
    }
}

fn main() {
    let extra = std::env::args().count();
    let (height, depth, width) = (31 + extra, 25 + extra, 37 + extra);
    let cells = |count: usize| (0..count).map(|at| (at * at % 101) as f32 / 7.0).collect::<Vec<f32>>();
    let (left, right, mut result) = (cells(height * depth), cells(depth * width), cells(height * width));
    std::panic::set_hook(Box::new(|panic| println!("{panic}")));
    let run = std::panic::AssertUnwindSafe(|| match std::env::args().nth(1).unwrap().as_str() {
        "zipped" => zipped(&left, &right, &mut result, depth, width),
        "counted" => counted(&left, &right, &mut result, depth, width),
        "stepped" => stepped(&left, &right, &mut result, depth, width),
        "short-left" => zipped(&left[1..], &right, &mut result, depth, width),
        "short-right" => zipped(&left, &right[1..], &mut result, depth, width),
        "short-result" => counted(&left, &right, &mut result[1..], depth, width),
        "short-column" => stepped(&left, &right[1..], &mut result, depth, width),
        "others" => others(&left[..70], &mut result),
        _ => others(&left[..70], &mut result[..69]),
    });
    println!("{}", std::panic::catch_unwind(run).is_ok());
    println!("{}", result.iter().fold(0u32, |hash, cell| hash.wrapping_mul(31) ^ cell.to_bits()));
}
