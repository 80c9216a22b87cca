//! What it means to the user when a part of the run-time check fails.

use crate::isl::{Aff, Set};
use crate::model::{Check, Invariant, Param, ParamValue, Scop};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    TooSmall,
    OutOfRange,
    Stride,
    Scan,
    Overlap,
    NoMemory,
}

impl Cause {
    pub const ALL: [Cause; 6] =
        [Cause::TooSmall, Cause::OutOfRange, Cause::Stride, Cause::Scan, Cause::Overlap, Cause::NoMemory];

    /// One for each of the checks of a `result` of `original`.
    pub fn of_checks(original: &Scop, result: &Scop) -> Vec<Cause> {
        let avoids_any = original.checks.iter().any(|check| matches!(check, Check::Avoid(_)));
        let pinned = if avoids_any { pinned_params(original) } else { Vec::new() };
        let of_check = |check: &Check| match check {
            Check::Scan(_) => Cause::Scan,
            Check::Avoid(avoided) if avoided.used_params().iter().any(|name| is_scanned_flag(result, name)) => {
                Cause::Scan
            }
            Check::Avoid(avoided) if avoided.used_params().iter().any(|name| pinned.contains(name)) => Cause::Stride,
            Check::Avoid(_) | Check::InRange { .. } | Check::Preload(_) | Check::Touches(..) => Cause::OutOfRange,
            Check::Spares(..) | Check::Injective(_) | Check::Apart(..) => Cause::Overlap,
        };
        result.checks.iter().map(of_check).collect()
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::TooSmall => "the sizes are too small",
            Self::OutOfRange => "a bounds check would fail, a call be reached, or a number leave its range",
            Self::Stride => "a stride or size is not the expected constant, as in a strided section",
            Self::Scan => "the scan of the data failed",
            Self::Overlap => "arrays or their rows overlap",
            Self::NoMemory => "there is no memory for buffers",
        })
    }
}

/// The first value of such a flag is tested like any parameter.
fn is_scanned_flag(scop: &Scop, name: &str) -> bool {
    let is_scanned = |param: &Param| match param.value {
        ParamValue::Unsigned(flag) => matches!(scop.invariants[flag], Invariant::Scanned(_)),
        _ => false,
    };
    scop.params.iter().any(|param| param.name == name && is_scanned(param))
}

/// The parameters that must have one positive value for a deepest statement to run as new code.
fn pinned_params(scop: &Scop) -> Vec<String> {
    let names = scop.context.space().param_names();
    let valid = scop.valid_context();
    let mut pinned = Vec::new();
    for stmt in scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth()) {
        let runs = stmt.domain.params().intersect(&scop.context);
        let by_the_source = positive_constants(&runs);
        let as_new_code = positive_constants(&runs.intersect(&valid));
        let by_the_check = as_new_code.into_iter().filter(|param| !by_the_source.contains(param));
        pinned.extend(by_the_check.map(|param| names[param].clone()));
    }
    pinned
}

/// The positions of the parameters that have one positive value in all of a set.
fn positive_constants(params: &Set) -> Vec<usize> {
    let mut found = Vec::new();
    // An equality `param - value = 0` shows here as that function and its negative.
    for side in params.affine_hull().inequalities().iter().filter_map(Aff::linear) {
        let used: Vec<usize> = (0..side.params.len()).filter(|&param| side.params[param] != 0).collect();
        if let [param] = used[..]
            && side.params[param] == 1
            && side.constant < 0
        {
            found.push(param);
        }
    }
    found
}
