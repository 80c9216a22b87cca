//! One budget of isl operations for a nest, with all its stages and retries.
//!
//! What a region spends is charged to its nests in equal parts, and a nest has only what the loops
//! around it have left. So all the attempts that hold a given loop cost it one budget at most, and
//! compile time is linear in the number of nests.

use crate::decline::{Decline, contain};
use crate::detect::Rejection;
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::shape::Shape;
use crate::isl;
use std::collections::HashMap;

#[derive(Default)]
pub struct Budgets(HashMap<LoopId, Account>);

#[derive(Clone, Copy, Default)]
struct Account {
    spent: u64,
    /// A region that it was the only nest of has run out.
    failed_alone: bool,
    /// A region of several nests, among them this one, has run out.
    failed_in_a_row: bool,
}

impl Budgets {
    /// Runs `work` on a region's share of `budget`, the operations that each nest starts with.
    pub fn spend<T>(
        &mut self,
        cfg: &Cfg,
        shape: &Shape,
        budget: u64,
        work: impl FnOnce() -> Result<T, Rejection>,
    ) -> Result<T, Rejection> {
        let nests: Vec<LoopId> = shape.nests(cfg).collect();
        let allowance = self.allowance(cfg, &nests, budget);
        if allowance == 0 {
            return Err(Decline::OUT_OF_OPERATIONS.into());
        }
        let before = isl::operations();
        isl::budget(allowance);
        let outcome = contain(work);
        let has_run_out = outcome.is_err() && isl::spent();
        isl::budget(isl::UNLIMITED);

        let share = (isl::operations() - before) / nests.len() as u64;
        for &nest in &nests {
            let account = self.0.entry(nest).or_default();
            account.spent += share;
            account.failed_alone |= has_run_out && nests.len() == 1;
            account.failed_in_a_row |= has_run_out && nests.len() > 1;
        }
        outcome
    }

    fn account(&self, of: LoopId) -> Account {
        self.0.get(&of).copied().unwrap_or_default()
    }

    fn allowance(&self, cfg: &Cfg, nests: &[LoopId], budget: u64) -> u64 {
        let is_a_row = nests.len() > 1;
        let mut left = budget;
        for &nest in nests {
            let account = self.account(nest);
            if account.failed_alone || (is_a_row && account.failed_in_a_row) {
                return 0;
            }
            let spent: u64 = cfg.loops_around(nest.0).map(|around| self.account(around).spent).sum();
            left = left.min(budget.saturating_sub(spent));
        }
        // Some is kept for the parts of the region, in case it fails. Nests gain little more in a row than alone.
        match nests {
            [_, _, ..] => left / 6,
            &[nest] if cfg.height(nest) > 2 => left - left / 4,
            _ => left,
        }
    }
}
