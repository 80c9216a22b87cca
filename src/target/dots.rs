//! Instructions that add several terms of an integer sum to each 32-bit lane at once.

use super::function::has_feature;
use super::processors::features_of;
use crate::llvm::{Function, Machine};

/// Each takes two *words*, which hold one narrow piece for each term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DotKind {
    /// Four products of an unsigned byte of the first word and a signed one of the second: `vpdpbusd`.
    MixedBytes,
    /// Four products of signed bytes: `sdot`.
    SignedBytes,
    /// Two products of signed 16-bit numbers: `pmaddwd`.
    Pairs,
    /// Eight distances between unsigned bytes: `psadbw`.
    Distances,
}

/// Those that a processor has.
#[derive(Clone, Copy, Default)]
pub struct Dots {
    pub bytes: Option<DotKind>,
    pub pairs: bool,
    pub distances: bool,
}

impl DotKind {
    pub const ALL: [DotKind; 4] = [DotKind::MixedBytes, DotKind::SignedBytes, DotKind::Pairs, DotKind::Distances];

    pub fn name(self) -> &'static str {
        match self {
            DotKind::MixedBytes => "mixed_bytes",
            DotKind::SignedBytes => "signed_bytes",
            DotKind::Pairs => "pairs",
            DotKind::Distances => "distances",
        }
    }

    pub fn terms(self) -> u32 {
        match self {
            DotKind::MixedBytes | DotKind::SignedBytes => 4,
            DotKind::Pairs => 2,
            DotKind::Distances => 8,
        }
    }

    pub fn piece_bytes(self) -> u64 {
        if self == DotKind::Pairs { 2 } else { 1 }
    }

    pub fn word_bytes(self) -> u64 {
        self.piece_bytes() * u64::from(self.terms())
    }

    pub fn top_bit(self) -> i64 {
        1 << (8 * self.piece_bytes() - 1)
    }

    /// What a piece is multiplied by in its word.
    pub fn place_value(self, piece: u32) -> i64 {
        1 << (8 * self.piece_bytes() * u64::from(piece))
    }

    /// The word whose pieces are all 1.
    pub fn ones(self) -> i64 {
        (0..self.terms()).map(|piece| self.place_value(piece)).sum()
    }

    /// For the first word and the second.
    pub fn has_signed_pieces(self) -> [bool; 2] {
        match self {
            DotKind::MixedBytes => [false, true],
            DotKind::SignedBytes | DotKind::Pairs => [true, true],
            DotKind::Distances => [false, false],
        }
    }
}

impl Dots {
    /// Pairs are written in portable IR, so they suit any version for any x86.
    pub const OF_EVERY_X86: Dots = Dots { bytes: None, pairs: true, distances: false };

    /// The others are intrinsics, on which the back end fails if it lacks them at this width. So any doubt means no.
    pub fn of(function: Function, machine: Machine, vector_bytes: u64) -> Dots {
        match function.target_triple().architecture.as_str() {
            "x86_64" => Dots::of_x86(function, machine, vector_bytes),
            "aarch64" if machine.vector_bits == 128 && vector_bytes == 16 && has_neon_dots(function) => {
                Dots { bytes: Some(DotKind::SignedBytes), ..Dots::default() }
            }
            _ => Dots::default(),
        }
    }

    fn of_x86(function: Function, machine: Machine, vector_bytes: u64) -> Dots {
        let features = features_of(function);
        let has = |name: &str| features.contains(name);
        // A feature that is turned off takes others with it, which only the registers show.
        let has_avx2 = machine.vector_bits >= 256 && has("avx2");
        let has_avx512 = has_avx2 && machine.vector_registers == 32 && has("avx512bw") && has("avx512vl");
        let may_be_narrow = has_feature(function, "-evex512") || has("avx10.1-256");
        let has_width = match vector_bytes {
            16 => machine.vector_bits >= 128 && has("sse2"),
            32 => has_avx2,
            64 => has_avx512 && !may_be_narrow,
            _ => false,
        };
        let has_vnni = (has_avx512 && has("avx512vnni")) || (has_avx2 && has("avxvnni") && vector_bytes <= 32);
        Dots { bytes: (has_width && has_vnni).then_some(DotKind::MixedBytes), pairs: true, distances: has_width }
    }
}

fn has_neon_dots(function: Function) -> bool {
    let is_streaming = function.attribute_names().iter().any(|name| name.starts_with("aarch64_pstate_sm"));
    has_feature(function, "+dotprod")
        && !has_feature(function, "-dotprod")
        && !has_feature(function, "-neon")
        && !is_streaming
}
