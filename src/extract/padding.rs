//! Takes a padded window to be a usual one: each result has a term, and each term serves a result.
//!
//! Otherwise the range of every counter is the least of several, by the sizes of the image, the
//! window and the padding, and all later work is done for each combination.

use super::Extractor;
use super::affine::Hazard;
use crate::detect::cfg::BlockId;
use crate::isl::{Dim, Set};

/// Fewer loops have few combinations, and may well be a banded matrix.
const LEAST_DEPTH: usize = 4;

/// The values of one coordinate.
fn range_of(points: &Set, dim: usize) -> Set {
    points.with_rank(dim + 1).project_out(Dim::Out, 0, dim).remove_divs()
}

/// Whether some sum of counters is bounded from both sides.
fn has_a_window(domain: &Set) -> bool {
    let bounds = domain.simple_hull().inequalities();
    let slopes: Vec<Vec<i64>> = bounds.iter().filter_map(|bound| Some(bound.linear()?.dims)).collect();
    let is_slanted = |own: &&Vec<i64>| own.iter().filter(|&&slope| slope != 0).count() > 1;
    slopes.iter().filter(is_slanted).any(|own| slopes.contains(&own.iter().map(|slope| -slope).collect()))
}

impl Extractor<'_, '_> {
    pub(super) fn assume_usual_padding(&mut self) {
        let symbols = &self.region.symbols;
        if !symbols.takes_all_forms || !self.options.optimize || self.options.force {
            return;
        }
        let deepest = symbols.live_blocks().into_iter().filter(|block| self.domains.contains_key(block));
        let Some(usual) =
            deepest.max_by_key(|block| self.domains[block].rank()).and_then(|own| self.usual_padding(own))
        else {
            return;
        };
        // Whether a load can be hoisted may rest on the domains, so they must not come to rest on that load.
        if self.classes_in_names(usual.used_params()).into_iter().all(|class| self.is_always_safe(class)) {
            self.hazards.insert(0, Hazard { block: symbols.shape.entry, params: usual.complement(), wraps: true });
            self.domains.values_mut().for_each(|domain| *domain = domain.intersect_params(&usual).coalesce());
            self.finite_domains.get_mut().clear();
        }
    }

    /// The parameters for which the conditions around a block cut off no value of any counter.
    fn usual_padding(&self, block: BlockId) -> Option<Set> {
        let domain = &self.finite_domain(block);
        if domain.rank() < LEAST_DEPTH || domain.disjunct_count() != 1 || !has_a_window(domain) {
            return None;
        }
        let mut usual = domain.params().remove_divs();
        for (dim, counted) in self.place(block).iter().enumerate() {
            let all = range_of(&self.iterations[counted].all, dim).intersect_params(&usual);
            usual = usual.subtract(&all.subtract(&range_of(domain, dim)).params()).coalesce();
        }
        (usual.disjunct_count() == 1 && !usual.is_empty()).then_some(usual)
    }
}
