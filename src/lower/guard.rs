//! The run-time check, as expressions.

use crate::isl::{PwAff, Set};
use crate::loops::Expr;
use crate::model::{ArrayId, Check, ParamId, Poly, Probe, Scan, Scop, Span};
use crate::plan::Gate;

/// Values that exist only `when` a condition holds, each from its first to its last.
pub struct Interval {
    pub when: Expr,
    pub bounds: Vec<[Expr; 2]>,
}

/// A [`Check`] without isl.
pub enum Step {
    Preload(usize, Expr),
    /// A preload that is scanned. In these two, the variables are the counters of the scan.
    FirstValue {
        preload: usize,
        context: Expr,
        probe: Probe<Offset>,
        first: Vec<Expr>,
    },
    Scan {
        preload: usize,
        probe: Probe<Offset>,
        ranges: Vec<[Expr; 2]>,
    },
    Touches(ArrayId, Interval),
    Spares(ArrayId, usize),
    InRange {
        factors: Vec<Poly<ParamId>>,
        interval: Interval,
        least: i64,
        most: i64,
    },
    Avoid(Expr),
    Injective(ArrayId),
    Apart(ArrayId, ArrayId),
}

/// `sum(factor * value)` bytes.
pub type Offset = Vec<(Poly<ParamId>, Expr)>;

impl Step {
    /// The preload that it makes.
    pub fn preload(&self) -> Option<usize> {
        match *self {
            Step::Preload(preload, _) | Step::FirstValue { preload, .. } => Some(preload),
            _ => None,
        }
    }

    fn of_preload(scop: &Scop, preload: usize, context: Expr) -> Step {
        let Some(scan) = &scop.preloads[preload].scan else { return Step::Preload(preload, context) };
        let first = scan.first.iter().map(|counter| of_counters(scop, counter, &[]).0).collect();
        Step::FirstValue { preload, context, probe: lower_scan(scop, scan).0, first }
    }

    fn of_scan(scop: &Scop, preload: usize) -> Step {
        let scan = scop.preloads[preload].scan.as_ref().expect("only such a preload is scanned");
        let (probe, ranges) = lower_scan(scop, scan);
        Step::Scan { preload, probe, ranges }
    }
}

/// A function of counters with these magnitudes, and its own magnitude.
fn of_counters(scop: &Scop, function: &PwAff, magnitudes: &[f64]) -> (Expr, f64) {
    let counters: Vec<Expr> = (0..magnitudes.len()).map(Expr::var).collect();
    let expr = Expr::of_function(scop, function, &counters);
    let magnitude = expr.magnitude(scop, magnitudes);
    (expr, magnitude)
}

fn lower_scan(scop: &Scop, scan: &Scan) -> (Probe<Offset>, Vec<[Expr; 2]>) {
    let (mut ranges, mut magnitudes) = (Vec::new(), Vec::new());
    for span in &scan.ranges {
        let (low, _) = of_counters(scop, &span.low, &magnitudes);
        // Counters start at 0.
        let (high, magnitude) = of_counters(scop, &span.high, &magnitudes);
        ranges.push([low, high]);
        magnitudes.push(magnitude);
    }
    let term =
        |(factor, function): &(Poly<ParamId>, PwAff)| (factor.clone(), of_counters(scop, function, &magnitudes).0);
    (scan.probe.map_offsets(&mut |offset| offset.iter().map(term).collect()), ranges)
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
    let simplest = if function.linear().is_some() { function.clone() } else { function.gist(known) };
    checked(scop, Expr::of_function(scop, &simplest, &[]))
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
            &Check::Preload(index) => Step::of_preload(scop, index, test(&scop.preloads[index].context)),
            &Check::Scan(index) => Step::of_scan(scop, index),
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
                terms: gate.terms.clone(),
                margins: gate.margins.iter().map(value).collect(),
            },
            steps: scop.checks.iter().map(step).collect(),
        }
    }
}
