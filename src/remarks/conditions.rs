//! Says when new code runs.

use crate::lower::causes::Cause;
use crate::plan::Gate;

/// ` (from 4096 iterations, in loops of at least 8 x 16, if arrays do not overlap)`, or nothing if it always runs.
/// Ranges and memory are not mentioned, since working programs hardly ever fail those checks.
pub fn conditions<T>(gate: &Gate<T>, causes: &[Cause]) -> String {
    let mut parts = Vec::new();
    if gate.work > 1 {
        parts.push(format!("from {} iterations", gate.work));
    }
    let lengths: Vec<String> =
        gate.extents.iter().filter(|(_, least)| *least > 1).map(|(_, least)| least.to_string()).collect();
    if !lengths.is_empty() {
        parts.push(format!("in loops of at least {}", lengths.join(" x ")));
    }
    parts.extend(gate.terms.iter().map(|terms| format!("with sums of at least {} terms", terms.least)));
    let assumptions = [
        (Cause::Overlap, "arrays do not overlap"),
        (Cause::Stride, "strides are the usual ones"),
        (Cause::Scan, "a scan finds the data regular"),
    ];
    let made: Vec<&str> =
        assumptions.iter().filter(|(cause, _)| causes.contains(cause)).map(|&(_, text)| text).collect();
    if !made.is_empty() {
        parts.push(format!("if {}", made.join(" and ")));
    }
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_names_the_sizes_and_the_assumptions() {
        let gate = Gate { extents: vec![((), 8), ((), 1), ((), 16)], work: 4096, ..Gate::open() };
        assert_eq!(
            conditions(&gate, &[Cause::OutOfRange, Cause::Stride, Cause::Overlap]),
            " (from 4096 iterations, in loops of at least 8 x 16, if arrays do not overlap and strides are the usual ones)"
        );
        assert_eq!(conditions(&Gate::<()>::open(), &[Cause::OutOfRange]), "");
    }
}
