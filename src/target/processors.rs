//! The processors that the option `cpus` names. New code is built for the levels of the x86-64
//! ABI, since a few bits of `cpuid` tell those apart. Any other x86 stands for the highest level that it has.

use super::function::has_feature;
use crate::llvm::{Function, Machine, other_processors, x86_features, x86_processors};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    V2 = 2,
    V3 = 3,
    V4 = 4,
}

/// The bits that a level needs, besides those of the levels below it.
pub struct Needs {
    /// In `ecx` of `cpuid`'s leaf 1, `ebx` of leaf 7, and `ecx` of leaf 0x80000001.
    pub basic: u32,
    pub structured: u32,
    pub extended: u32,
    /// In XCR0: the registers that the operating system saves.
    pub saved_state: u32,
}

/// The bit of [`Needs::basic`] without which XCR0 cannot be read.
pub const OSXSAVE: u32 = 1 << 27;

fn bits(numbers: &[u32]) -> u32 {
    numbers.iter().map(|number| 1 << number).sum()
}

impl Level {
    pub const ALL: [Level; 3] = [Level::V2, Level::V3, Level::V4];

    pub fn name(self) -> String {
        format!("x86-64-v{}", self as u32)
    }

    pub fn needs(self) -> Needs {
        match self {
            // SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; LAHF.
            Level::V2 => {
                Needs { basic: bits(&[0, 9, 13, 19, 20, 23]), structured: 0, extended: bits(&[0]), saved_state: 0 }
            }
            // FMA, MOVBE, XSAVE, AVX, F16C; BMI1, AVX2, BMI2; LZCNT; XMM and YMM.
            Level::V3 => Needs {
                basic: bits(&[12, 22, 26, 28, 29]) | OSXSAVE,
                structured: bits(&[3, 5, 8]),
                extended: bits(&[5]),
                saved_state: bits(&[1, 2]),
            },
            // AVX-512 F, DQ, CD, BW and VL; the masks and both halves of ZMM.
            Level::V4 => {
                Needs { basic: 0, structured: bits(&[16, 17, 28, 30, 31]), extended: 0, saved_state: bits(&[5, 6, 7]) }
            }
        }
    }

    /// What LLVM would say of `function` on this level.
    pub(super) fn machine(self, function: Function) -> Machine {
        let (widest, vector_registers) = match self {
            Level::V2 => (128, 16),
            Level::V3 => (256, 16),
            Level::V4 => (512, 32),
        };
        let preferred = function.string_attribute("prefer-vector-width").and_then(|bits| bits.parse().ok());
        let vector_bits = preferred.unwrap_or(widest).min(widest);
        Machine {
            vector_bits,
            vector_registers,
            general_registers: 16,
            has_masks: self >= Level::V3,
            has_narrow_masks: self >= Level::V4,
            ..Machine::default()
        }
    }

    /// Goes by the vector units alone, since LLVM's lists leave out what other features imply.
    fn of(features: &HashSet<String>) -> Option<Level> {
        let marks = [("avx512vl", Level::V4), ("avx2", Level::V3), ("avx", Level::V2), ("sse4.2", Level::V2)];
        marks.into_iter().find(|(feature, _)| features.contains(*feature)).map(|(_, level)| level)
    }

    /// Lets a function that we made use the instructions of this level.
    pub fn enable_in(self, made: Function) {
        let own = made.string_attribute("target-features").filter(|features| !features.is_empty());
        let added = x86_features(&self.name()).into_iter().map(|feature| format!("+{feature}"));
        made.set_string_attribute("target-features", &own.into_iter().chain(added).collect::<Vec<_>>().join(","));
        if made.string_attribute("tune-cpu").is_none_or(|tuning| tuning == "generic") {
            made.set_string_attribute("tune-cpu", &self.name());
        }
    }
}

/// Fails on a name that is no processor of any architecture that we know.
pub fn check_names(names: &[String]) -> Result<(), String> {
    if names.is_empty() {
        return Ok(());
    }
    let (of_x86, others) = (x86_processors(), other_processors());
    match names.iter().find(|name| !of_x86.contains(name) && !others.contains(name)) {
        None => Ok(()),
        Some(name) => Err(format!(
            "unknown processor '{name}' in cpus; the processors are {}, and those of ARM and RISC-V, which are skipped",
            of_x86.join(", ")
        )),
    }
}

/// What the function is built with.
pub(super) fn features_of(function: Function) -> HashSet<String> {
    let processor = function.string_attribute("target-cpu").unwrap_or_default();
    let mut features: HashSet<String> = x86_features(&processor).into_iter().collect();
    for entry in function.string_attribute("target-features").unwrap_or_default().split(',') {
        if let Some(feature) = entry.strip_prefix('+') {
            features.insert(feature.to_owned());
        } else if let Some(feature) = entry.strip_prefix('-') {
            features.remove(feature);
        }
    }
    features
}

/// Whether the back end may fuse a product and a sum in this function of an x86.
pub fn can_fuse(function: Function) -> bool {
    let features = features_of(function);
    ["fma", "fma4", "avx512f"].into_iter().any(|name| features.contains(name))
}

/// The levels of the `named` processors that add to what the function has, and that it does not forbid. Highest first.
pub fn levels_for(function: Function, named: &[String]) -> Vec<Level> {
    if named.is_empty() || function.target_triple().architecture != "x86_64" || !function.load_assembler() {
        return Vec::new();
    }
    let wanted: Vec<Level> =
        named.iter().filter_map(|name| Level::of(&x86_features(name).into_iter().collect())).collect();
    let own = Level::of(&features_of(function));
    let is_forbidden =
        |level: Level| x86_features(&level.name()).iter().any(|name| has_feature(function, &format!("-{name}")));
    Level::ALL
        .into_iter()
        .rev()
        .filter(|&level| wanted.contains(&level) && Some(level) > own && !is_forbidden(level))
        .collect()
}
