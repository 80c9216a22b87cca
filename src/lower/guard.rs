//! The run-time check, as expressions.

use crate::isl::{PwAff, Set};
use crate::loops::Expr;
use crate::model::{ArrayId, Check, ParamId, Poly, Scop, Span};
use crate::plan::Gate;

/// Values that exist only `when` a condition holds, each from its first to its last.
pub struct Interval {
    pub when: Expr,
    pub bounds: Vec<[Expr; 2]>,
}

/// A [`Check`] without isl.
pub enum Step {
    Preload(usize, Expr),
    Touches(ArrayId, Interval),
    Spares(ArrayId, usize),
    InRange { factors: Vec<Poly<ParamId>>, interval: Interval, least: i64, most: i64 },
    Avoid(Expr),
    Injective(ArrayId),
    Apart(ArrayId, ArrayId),
}

pub struct Guard {
    pub gate: Gate<Expr>,
    pub steps: Vec<Step>,
}

/// Declines an expression that might overflow.
fn checked(scop: &Scop, expr: Expr) -> Expr {
    expr.magnitude(scop, &[]);
    expr
}

/// Whether the parameters, which are among the `known` ones, are in `set`.
fn test(scop: &Scop, known: &Set, set: &Set) -> Expr {
    checked(scop, Expr::of_set(scop, set, known, &[]))
}

fn value(scop: &Scop, known: &Set, function: &PwAff) -> Expr {
    checked(scop, Expr::of_function(scop, &function.gist(known), &[]))
}

impl Interval {
    pub fn of(scop: &Scop, known: &Set, spans: &[Span]) -> Interval {
        Interval {
            when: spans.first().map_or(Expr::int(1), |span| test(scop, known, &span.low.domain().coalesce())),
            bounds: spans.iter().map(|span| [&span.low, &span.high].map(|end| value(scop, known, end))).collect(),
        }
    }
}

impl Guard {
    pub fn build(scop: &Scop, known: &Set, gate: &Gate<PwAff>) -> Guard {
        let test = |set: &Set| test(scop, known, set);
        let value = |function: &PwAff| value(scop, known, function);
        let interval = |spans: &[Span]| Interval::of(scop, known, spans);
        let step = |check: &Check| match check {
            &Check::Preload(index) => Step::Preload(index, test(&scop.preloads[index].context)),
            Check::Touches(array, spans) => Step::Touches(*array, interval(spans)),
            &Check::Spares(array, index) => Step::Spares(array, index),
            Check::InRange { terms, least, most } => {
                let (factors, spans): (_, Vec<Span>) = terms.iter().cloned().unzip();
                Step::InRange { factors, interval: interval(&spans), least: *least, most: *most }
            }
            Check::Avoid(set) => Step::Avoid(test(set)),
            &Check::Injective(array) => Step::Injective(array),
            &Check::Apart(first, second) => Step::Apart(first, second),
        };
        Guard {
            gate: Gate {
                extents: gate.extents.iter().map(|(extent, least)| (value(extent), *least)).collect(),
                work: gate.work,
            },
            steps: scop.checks.iter().map(step).collect(),
        }
    }
}
