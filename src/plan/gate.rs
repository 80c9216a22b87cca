//! The sizes from which the new code runs.

use super::contest::{Contest, Gated};
use super::gain::{Change, Gain, LongWindow, Terms};
use super::tighten::{least_band, tighten};
use super::{strides, tuning};
use crate::decline::Objection;
use crate::isl::{Aff, PwAff, Set};
use crate::model::{Array, ArrayKind, Scop};
use std::cmp::Reverse;

/// When the new code is worth running: each extent has its least size, and so has their product.
#[derive(Clone)]
pub struct Gate<T> {
    pub extents: Vec<(T, i64)>,
    pub work: i64,
    /// A sum over several loops may have its terms in any of them.
    pub terms: Option<Terms>,
    /// Further tests, each passed by a positive value.
    pub margins: Vec<T>,
}

impl<T> Gate<T> {
    /// It lets every size through.
    pub fn open() -> Gate<T> {
        Gate { extents: Vec::new(), work: 0, terms: None, margins: Vec::new() }
    }

    /// The extents and the margins, each with its least value.
    pub fn tests(&self) -> Vec<(T, i64)>
    where
        T: Clone,
    {
        self.extents.iter().cloned().chain(self.margins.iter().map(|margin| (margin.clone(), 1))).collect()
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
            self.tests().iter().fold(params.clone(), |all, (own, least)| all.intersect(&reaches(own, *least)));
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
        let stmt = &scop.stmts[gain.stmt];
        let only_moves_data = stmt.body.iter().all(|node| node.operation().is_none());
        (Reverse(stmt.depth()), gain.change == Change::Fusion, gain.change == Change::Fission, only_moves_data)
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
            gain.least_band = least_band(contest, &tested_bands(scop, &gain));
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
    let bounds = domain.simple_hull().inequalities();
    let (mut extents, mut margins) = (Vec::new(), Vec::new());
    if let Change::TimeTiles { time, .. } = gain.change {
        margins.push(domain.dim_max(time).sub(&domain.dim_min(time)).coalesce());
    }
    for &(dim, least) in &gain.least {
        let extent = extent_of(domain, &bounds, dim);
        margins.extend(band_widths(&bounds, dim).iter().map(|width| band_margin(gain, width, &extent)));
        extents.push((extent, least));
    }
    for &LongWindow { window, need } in &gain.long_windows {
        let to_spare = extent_of(domain, &bounds, window).neg().add_constant((tuning::LONGEST_USUAL_WINDOW + 1).into());
        let or_enough = |(dim, least): (usize, i64)| {
            to_spare.max(&extent_of(domain, &bounds, dim).add_constant((1 - least).into())).coalesce()
        };
        margins.push(need.map_or(to_spare.clone(), or_enough));
    }
    let (work, terms) = (gain.work.min(tuning::MOST_GATE_WORK), gain.terms.clone());
    Some(Gate { extents, work, terms, margins }).filter(can_pass)
}

/// How many values a coordinate takes. `bounds` are those of the domain's hull.
fn extent_of(domain: &Set, bounds: &[Aff], dim: usize) -> PwAff {
    // The exact extent of a padded window has a case for each way in which the image may cut it.
    let is_padded = !band_widths(bounds, dim).is_empty();
    let points = if is_padded { within_own_bounds(bounds, dim) } else { None };
    let points = points.as_ref().unwrap_or(domain);
    points.dim_max(dim).sub(&points.dim_min(dim)).add_constant(1).coalesce()
}

/// The widths of the bands that its gate tests.
pub fn tested_bands(scop: &Scop, gain: &Gain) -> Vec<PwAff> {
    let bounds = scop.stmts[gain.stmt].domain.simple_hull().inequalities();
    gain.least.iter().flat_map(|&(dim, _)| band_widths(&bounds, dim)).collect()
}

/// How far a coordinate goes between each two of its bounds that move alike with others.
fn band_widths(bounds: &[Aff], dim: usize) -> Vec<PwAff> {
    let mut widths = Vec::new();
    for lower in bounds {
        let Some(slopes) = lower.linear().map(|own| own.dims).filter(|own| own[dim] > 0 && !is_only(own, dim)) else {
            continue;
        };
        let spans = bounds.iter().map(|upper| lower.add(upper));
        for span in spans.filter(|span| span.linear().is_some_and(|own| own.is_fixed())) {
            let width = span.floor_div(slopes[dim]).plus(1).to_pw();
            widths.push(Set::universe(&lower.domain_space()).bounds_of(&width).1);
        }
    }
    widths
}

/// Whether no other coordinate has a slope.
fn is_only(slopes: &[i64], dim: usize) -> bool {
    slopes.iter().enumerate().all(|(other, &slope)| other == dim || slope == 0)
}

/// The points within those bounds of a coordinate that no other moves, if it has such on both sides.
fn within_own_bounds(bounds: &[Aff], dim: usize) -> Option<Set> {
    let slope = |bound: &Aff| bound.linear().filter(|own| is_only(&own.dims, dim)).map_or(0, |own| own.dims[dim]);
    let has_both_sides = bounds.iter().any(|own| slope(own) > 0) && bounds.iter().any(|own| slope(own) < 0);
    let own = bounds.iter().filter(|&own| slope(own) != 0).map(Aff::nonneg_set);
    own.reduce(|all, own| all.intersect(&own)).filter(|_| has_both_sides)
}

/// Positive unless a band of this width is too narrow.
fn band_margin(gain: &Gain, width: &PwAff, extent: &PwAff) -> PwAff {
    let reaches = |least: i64| width.add_constant((1 - least).into());
    let as_a_part = || width.scale(tuning::WIDE_BAND_DIVISOR.into()).sub(extent);
    gain.least_band.map_or_else(|| as_a_part().max(&reaches(tuning::WIDE_BAND_ITERATIONS)).coalesce(), reaches)
}

fn can_pass(gate: &Gate<PwAff>) -> bool {
    let most = |function: &PwAff| function.pieces().iter().map(greatest_value).max().unwrap_or(0);
    gate.tests().iter().all(|(own, least)| most(own) >= *least)
        && gate.extents.iter().map(|(own, _)| most(own)).fold(1, i64::saturating_mul) >= gate.work
}

fn greatest_value(function: &Aff) -> i64 {
    match function.linear() {
        Some(linear) if linear.params.iter().all(|&slope| slope == 0) => linear.constant,
        _ => i64::MAX,
    }
}
