//! What may happen in the original before it first gets to a class.

use crate::detect::cfg::BlockId;
use crate::extract::Extractor;
use crate::isl::Aff;
use crate::llvm::Value;

impl Extractor<'_, '_> {
    /// Whether a block's branch, or a write in it, could come before the first load of a class.
    pub(super) fn may_precede(&self, block: BlockId, write: Option<Value>, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let mut may_come_first = false;
        for &load in &symbols.classes[class].members {
            let Some(home) = symbols.home(load) else { continue };
            let always_follows = match home == block {
                true => write.is_none_or(|write| load.comes_before(write)),
                false => symbols.cfg.dominates(home, block),
            };
            if always_follows {
                return false;
            }
            may_come_first = may_come_first || !self.starts_before(home, block);
        }
        may_come_first
    }

    /// Whether, if both run at all, the first run of `first` comes before that of `second`: it stands
    /// earlier in the body of their common loops, and runs in the first iteration of those.
    fn starts_before(&self, first: BlockId, second: BlockId) -> bool {
        let (own, other) = (self.place(first), self.place(second));
        let common = own.iter().zip(&other).take_while(|(own, other)| own == other).count();
        let own_start = own.get(common).map_or(first, |inner| inner.0);
        let other_start = other.get(common).map_or(second, |inner| inner.0);
        let is_in_unit = |block| self.region.unit_of(block).is_some();
        // Only these two bring loads that would otherwise wait for one another.
        let is_worth_asking = !self.scans.is_empty() || !self.region.symbols.stand_ins.is_empty();
        if own_start >= other_start || (common > 0 && !is_worth_asking) {
            return false;
        }
        if is_in_unit(first) && self.region.unit_of(first) == self.region.unit_of(second) {
            return false;
        }
        let domain = &self.domains[&first];
        let at_start = (0..common)
            .fold(domain.clone(), |points, dim| points.intersect(&Aff::var(&domain.space(), dim).zero_set()));
        common == 0 || domain.params().is_subset(&at_start.params())
    }

    /// Whether a scanned value may have been computed from other cells by the first load of a class.
    /// A load in the innermost loop of the scan comes in its first iteration.
    pub(super) fn may_differ_before(&self, scan: usize, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let home = |class: usize| symbols.home(symbols.classes[class].members[0]).expect("a member is in the region");
        let is_outside = self.last_scanned_loop(scan).is_some_and(|last| !symbols.cfg.contains(last, home(class)));
        is_outside && self.may_precede(home(scan), None, class)
    }
}
