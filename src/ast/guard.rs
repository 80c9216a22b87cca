//! The run-time check and the sizes of buffers, as expressions.

use super::{Expr, Gate};
use crate::isl::{PwAff, Set};
use crate::model::{ArrayId, ArrayKind, Check, ParamId, Poly, Scop, Span};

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
    /// The subscripts that each buffer needs room for.
    pub buffers: Vec<(ArrayId, Interval)>,
}

impl Guard {
    pub fn build(scop: &Scop, known: &Set, gate: &Gate<PwAff>) -> Guard {
        let checked = |expr: Expr| {
            expr.magnitude(scop, &[]);
            expr
        };
        let test = |set: &Set| checked(Expr::of_set(scop, set, known, &[]));
        let value = |function: &PwAff| checked(Expr::of_function(scop, &function.gist(known), &[]));
        let interval = |spans: &[Span]| Interval {
            when: spans.first().map_or(Expr::int(1), |span| test(&span.low.domain().coalesce())),
            bounds: spans.iter().map(|span| [value(&span.low), value(&span.high)]).collect(),
        };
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
        let buffer = |array: ArrayId| {
            let ArrayKind::Buffer { folded } = &scop.arrays[array].kind else { return None };
            folded.contains(&None).then_some(())?;
            let cells = scop
                .accesses_to(array)
                .into_iter()
                .map(|at| scop.relation(at).range())
                .reduce(|all, more| all.union(&more))?
                .coalesce();
            let spans: Vec<Span> =
                (0..folded.len()).map(|dim| Span { low: cells.dim_min(dim), high: cells.dim_max(dim) }).collect();
            Some((array, interval(&spans)))
        };
        Guard {
            gate: Gate {
                extents: gate.extents.iter().map(|(extent, least)| (value(extent), *least)).collect(),
                work: gate.work,
            },
            steps: scop.checks.iter().map(step).collect(),
            buffers: scop.array_ids().filter_map(buffer).collect(),
        }
    }
}
