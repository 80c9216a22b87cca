//! The instructions that add several terms at once. All operands are vectors of so many lanes.

use crate::llvm::{Builder, Opcode, Value};
use crate::target::dots::DotKind;

pub fn add_terms(b: &Builder, kind: DotKind, lanes: u32, sum: Value, words: [Value; 2]) -> Value {
    match kind {
        DotKind::MixedBytes | DotKind::SignedBytes => bytes(b, kind, lanes, [sum, words[0], words[1]]),
        DotKind::Pairs => b.add(sum, pairs(b, lanes, words)),
        DotKind::Distances => b.add(sum, distances(b, lanes, words)),
    }
}

fn with_lanes(b: &Builder, vector: Value, lanes: u32) -> Value {
    b.shuffle(vector, vector.ty().zero(), 0..lanes.into())
}

fn reinterpreted(b: &Builder, vector: Value, bits: u32, lanes: u32) -> Value {
    b.cast(Opcode::LLVMBitCast, vector, b.function.int_type(bits).vector(lanes))
}

fn every_other(b: &Builder, vectors: [Value; 2], first: i64, lanes: u32) -> Value {
    b.shuffle(vectors[0], vectors[1], (0..lanes.into()).map(|lane: i64| first + 2 * lane))
}

/// The rows of a tile may not fill a register.
fn bytes(b: &Builder, kind: DotKind, lanes: u32, operands: [Value; 3]) -> Value {
    let whole = lanes.next_power_of_two().max(4);
    let [sum, first, second] = operands.map(|operand| with_lanes(b, operand, whole));
    let result = if kind == DotKind::MixedBytes {
        b.reinterpreting_intrinsic(&format!("llvm.x86.avx512.vpdpbusd.{}", 32 * whole), &[sum, first, second])
    } else {
        let [first, second] = [first, second].map(|word| reinterpreted(b, word, 8, 4 * whole));
        b.intrinsic("llvm.aarch64.neon.sdot", sum.ty(), &[sum, first, second])
    };
    with_lanes(b, result, lanes)
}

/// The back end knows this pattern.
fn pairs(b: &Builder, lanes: u32, words: [Value; 2]) -> Value {
    let wide = b.function.int_type(32).vector(2 * lanes);
    let [first, second] = words.map(|word| b.resize(reinterpreted(b, word, 16, 2 * lanes), wide, true));
    let products = b.mul(first, second);
    b.add(every_other(b, [products; 2], 0, lanes), every_other(b, [products; 2], 1, lanes))
}

/// The words fill two registers, and each sum comes in 64 bits.
fn distances(b: &Builder, lanes: u32, words: [Value; 2]) -> Value {
    let name = match lanes {
        4 => "llvm.x86.sse2.psad.bw",
        8 => "llvm.x86.avx2.psad.bw",
        _ => "llvm.x86.avx512.psad.bw.512",
    };
    let half = i64::from(lanes / 2);
    let sums_from = |first: i64| {
        let halves = words.map(|word| b.shuffle(word, word, first..first + half));
        reinterpreted(b, b.reinterpreting_intrinsic(name, &halves), 32, lanes)
    };
    every_other(b, [sums_from(0), sums_from(half)], 0, lanes)
}
