//! The iterations that the scan of a class runs over.

use super::Classes;
use crate::decline::Obstacle;
use crate::detect::cfg::LoopId;
use crate::detect::symbolic::Sum;
use crate::extract::affine::space;
use crate::extract::arrays::{Purpose, Use};
use crate::extract::{Extractor, Refusal};
use crate::isl::{Aff, Dim, Map, MultiAff, PwAff, Set};
use crate::model::{Probe, Scan, Span};

/// The last coordinate of the points that a map leads to.
fn last_function(map: &Map) -> PwAff {
    map.functions().pop().expect("it leads to a counter")
}

/// The range of each coordinate in terms of those before it, unless loops over these ranges would
/// visit more than the points.
fn ranges(points: &Set) -> Option<Vec<Span>> {
    let mut ranges = Vec::new();
    for dim in 0..points.rank() {
        let own = points.with_rank(dim + 1).coalesce();
        let outer = MultiAff::prefix(&space(dim + 1), &space(dim));
        let inward = outer.to_map().intersect_domain(&own).reverse();
        let (low, high) = (last_function(&inward.lexmin()), last_function(&inward.lexmax()));
        let counter = Aff::var(&space(dim + 1), dim).to_pw();
        let from_low = counter.sub(&low.pullback(&outer)).nonneg_set();
        let up_to_high = high.pullback(&outer).sub(&counter).nonneg_set();
        if !from_low.intersect(&up_to_high).is_subset(&own) {
            return None;
        }
        ranges.push(Span { low, high });
    }
    Some(ranges)
}

/// Of the points at which all the functions have the same values, the first.
fn first_visits<'f>(points: &Set, functions: impl Iterator<Item = &'f PwAff>) -> Set {
    let values = functions.fold(Map::from_domain(points), |all, function| all.concat(&function.to_map()));
    values.reverse().lexmin().range().coalesce()
}

impl Extractor<'_, '_> {
    /// Asks for another try without the first guess that cannot be checked.
    pub(super) fn build_scans(&mut self) -> Result<(), Refusal> {
        for class in 0..self.region.symbols.classes.len() {
            let own = &self.region.symbols.classes[class];
            let Some(probe) = own.probe().cloned() else { continue };
            let refusal = Refusal::Pin(own.members.clone(), Obstacle::Scan);
            let scan = self.scan_of(class, &probe).ok_or(refusal)?;
            self.scans.insert(class, scan);
        }
        Ok(())
    }

    /// `None` if the region writes an array that it reads, or its iterations have gaps.
    fn scan_of(&mut self, class: usize, probe: &Probe<Sum>) -> Option<Scan> {
        let symbols = &self.region.symbols;
        if self.reads_of(probe).any(|used| self.writes_to(used.access.array).next().is_some()) {
            return None;
        }
        let home = symbols.home(symbols.classes[class].members[0])?;
        let (place, scanned, domain) = (self.place(home), symbols.loops_of(probe), self.finite_domain(home));
        let is_scanned = |dim: &usize| scanned.contains(&place[*dim]);
        let unused = (0..place.len()).rev().filter(|dim| !is_scanned(dim));
        let mut points = unused.fold(domain, |points, dim| points.project_out(Dim::Out, dim, 1));
        let revisits_cells = symbols.directions_of(probe) < scanned.len();
        let probe = probe.map_offsets(&mut |offset| self.terms(offset, &scanned));
        if revisits_cells {
            points = first_visits(&points, probe.offsets().flatten().map(|(_, function)| function));
        }
        let earliest = Map::from_domain(&self.domains[&home]).reverse().lexmin().functions();
        Some(Scan {
            probe,
            ranges: ranges(&points)?,
            first: (0..place.len()).filter(is_scanned).map(|dim| earliest[dim].clone()).collect(),
        })
    }

    /// The uses in the region of the cells that a probe reads.
    pub(super) fn reads_of<Offset>(&self, probe: &Probe<Offset>) -> impl Iterator<Item = &Use> {
        let loads: Vec<_> = probe.loads().map(|load| self.region.symbols.values[load.0]).collect();
        self.uses.iter().filter(move |used| used.purpose == Purpose::Read && loads.contains(&used.instruction))
    }

    /// The loads that must have been hoisted before a probe can be computed for the first time.
    pub(super) fn classes_in_probe(&self, class: usize) -> Classes {
        let (symbols, scan) = (&self.region.symbols, &self.scans[&class]);
        let mut classes = self.classes_in_names(scan.first.iter().flat_map(PwAff::used_params));
        for part in scan.probe.parts() {
            if let &(Probe::Invariant(id) | Probe::Either(id, _)) = part {
                classes.extend(symbols.classes_in(id));
            }
        }
        for (factor, function) in scan.probe.offsets().flatten() {
            classes.extend(self.classes_in_poly(factor));
            classes.extend(self.classes_in_names(function.used_params()));
        }
        classes
    }

    pub(super) fn classes_in_ranges(&self, class: usize) -> Classes {
        self.scans[&class].ranges.iter().flat_map(|range| self.classes_in_span(range)).collect()
    }

    /// The innermost loop that a class is scanned over.
    pub(super) fn last_scanned_loop(&self, class: usize) -> Option<LoopId> {
        let symbols = &self.region.symbols;
        symbols.loops_of(symbols.classes[class].probe()?).pop()
    }
}
