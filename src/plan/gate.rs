//! The sizes from which the new code runs.

use super::contest::{Contest, Gated};
use super::gain::{Change, Gain};
use super::tighten::tighten;
use super::{strides, tuning};
use crate::decline::Objection;
use crate::isl::{Aff, Dim, PwAff, Set};
use crate::model::{Array, ArrayKind, Scop};
use std::cmp::Reverse;

/// When the new code is worth running: each extent has its least size, and so has their product.
#[derive(Clone)]
pub struct Gate<T> {
    pub extents: Vec<(T, i64)>,
    pub work: i64,
}

impl<T> Gate<T> {
    /// It lets every size through.
    pub fn open() -> Gate<T> {
        Gate { extents: Vec::new(), work: 0 }
    }

    /// Whether the least extents have enough work between them.
    pub fn is_met_by_its_extents(&self) -> bool {
        self.extents.iter().fold(1_i64, |work, (_, least)| work.saturating_mul(*least)) >= self.work
    }
}

impl Gate<PwAff> {
    /// Whether some of these parameters may pass it.
    pub fn lets_through_any(&self, params: &Set) -> bool {
        let reaches = |extent: &PwAff, least: i64| extent.add_constant((-least).into()).nonneg_set().params();
        let passing =
            self.extents.iter().fold(params.clone(), |all, (own, least)| all.intersect(&reaches(own, *least)));
        // For their product to reach the work, one of the extents must reach its root.
        let root = (self.work as f64).powf(1.0 / self.extents.len().max(1) as f64) as i64;
        self.extents.is_empty() || self.extents.iter().any(|(own, _)| !passing.is_disjoint(&reaches(own, root)))
    }
}

/// The gains on the heaviest work, in the order in which they are tried for the gate.
pub fn leading_gains<'g>(scop: &Scop, gains: &'g [Gain]) -> Vec<&'g Gain> {
    let mut leading: Vec<&Gain> = gains.iter().filter(|gain| is_on_heaviest_work(scop, gain)).collect();
    // Fusion asks for the largest sizes, so any other gain comes first.
    leading.sort_by_key(|gain| {
        (Reverse(scop.stmts[gain.stmt].depth()), gain.change == Change::Fusion, gain.change == Change::Fission)
    });
    leading
}

/// Whether no statement of its nest lies deeper.
fn is_on_heaviest_work(scop: &Scop, gain: &Gain) -> bool {
    let own = &scop.stmts[gain.stmt];
    own.loop_count() >= 2 && scop.stmts.iter().all(|other| other.common_depth(own) == 0 || other.depth() <= own.depth())
}

/// The first leading gain that any sizes pass, and its gate. The costs of the `contest` raise what the gain asks for.
pub fn gate(scop: &Scop, gains: &[Gain], contest: Option<Contest>) -> Result<(Gain, Gate<PwAff>), Objection> {
    for gain in leading_gains(scop, gains) {
        let mut gain = with_margins(scop, gain.clone());
        if let Some(contest) = contest {
            gain = tighten(Gated { contest, gain: &gain });
        }
        if let Some(gate) = passable_gate(scop, &gain) {
            return Ok((gain, gate));
        }
    }
    Err(Objection::TooShort)
}

/// Tables of rows and triangles need more work than a proposer asks for.
fn with_margins(scop: &Scop, mut gain: Gain) -> Gain {
    let has_pointers = |array: &Array| matches!(array.kind, ArrayKind::Rows { indexing: None, .. });
    if gain.least.len() > 1 && scop.arrays.iter().any(has_pointers) {
        gain.work = gain.work.max(tuning::ROW_TABLE_WORK);
    }
    if !strides::slanted_bounds(&scop.stmts[gain.stmt].domain).is_empty() {
        gain.work = gain.work.saturating_mul(tuning::TRIANGLE_WORK_FACTOR);
    }
    gain
}

/// `None` if no sizes would pass it.
pub fn passable_gate(scop: &Scop, gain: &Gain) -> Option<Gate<PwAff>> {
    let domain = &scop.stmts[gain.stmt].domain;
    let slanted = strides::slanted_bounds(domain);
    let (mut extents, mut margins) = (Vec::new(), Vec::new());
    if let Change::TimeTiles { time, .. } = gain.change {
        let more_steps = domain.dim_max(time).sub(&domain.dim_min(time));
        margins.push((more_steps.min(&more_steps.scale(0).add_constant(1)).coalesce(), 1));
    }
    for &(dim, least) in &gain.least {
        let extent = domain.dim_max(dim).sub(&domain.dim_min(dim)).add_constant(1).coalesce();
        if is_band(&slanted, dim) {
            margins.push((band_margin(domain, dim, &extent), 1));
        }
        extents.push((extent, least));
    }
    Some(Gate { extents: [extents, margins].concat(), work: gain.work.min(tuning::MOST_GATE_WORK) }).filter(can_pass)
}

/// Whether both bounds of a coordinate move with others.
fn is_band(slanted: &[Vec<i64>], dim: usize) -> bool {
    slanted.iter().any(|slopes| slopes[dim] > 0) && slanted.iter().any(|slopes| slopes[dim] < 0)
}

/// Positive unless the coordinate keeps to a narrow band of its `extent`.
fn band_margin(domain: &Set, dim: usize, extent: &PwAff) -> PwAff {
    // { x -> y : x and y differ in this coordinate alone }
    let line = domain.identity().project_out(Dim::Out, dim, 1);
    let pairs = line.then(&line.reverse());
    let own = Aff::var(&domain.space(), dim);
    let width = pairs.wrap().bounds_of(&pairs.distance(&own, &own).to_pw()).1.add_constant(1);
    let relative = width.scale(tuning::WIDE_BAND_DIVISOR.into()).sub(extent);
    relative.max(&width.add_constant((1 - tuning::WIDE_BAND_ITERATIONS).into())).coalesce()
}

fn can_pass(gate: &Gate<PwAff>) -> bool {
    let mut work: i64 = 1;
    for (extent, least) in &gate.extents {
        let most = extent.pieces().iter().map(greatest_value).max().unwrap_or(0);
        if most < *least {
            return false;
        }
        work = work.saturating_mul(most);
    }
    work >= gate.work
}

fn greatest_value(function: &Aff) -> i64 {
    match function.linear() {
        Some(linear) if linear.params.iter().all(|&slope| slope == 0) => linear.constant,
        _ => i64::MAX,
    }
}
