//! Picks the loop whose outcome is that of a nest.
//!
//! A nest, to the user, is a chain of loops of which each has the next as its only inner loop that
//! holds further loops. Where there are several such inner loops, as under a time loop, each starts a nest.

use super::Outcome;
use crate::decline::Decline;
use crate::detect::cfg::{Cfg, LoopId};
use std::collections::HashMap;

/// The outermost loop of the nest that a loop is in.
pub fn head(cfg: &Cfg, mut inner: LoopId) -> LoopId {
    while let Some(outer) = cfg.parent(inner)
        && inner_nests(cfg, outer) == [inner]
    {
        inner = outer;
    }
    inner
}

/// The loops right inside `outer` that hold further loops.
fn inner_nests(cfg: &Cfg, outer: LoopId) -> Vec<LoopId> {
    let loops = cfg.blocks[outer.0].members.iter().filter_map(|&id| cfg.loop_at(id));
    loops.filter(|&inner| cfg.parent(inner) == Some(outer) && cfg.height(inner) > 1).collect()
}

/// For each nest, by its head, the loop whose outcome the user should hear of. A single loop is no nest.
pub fn speakers(cfg: &Cfg, outcomes: &[Outcome]) -> HashMap<LoopId, LoopId> {
    let mut of_nests: Vec<&Outcome> = outcomes.iter().filter(|outcome| cfg.height(outcome.of) > 1).collect();
    // The last one wins. Of equals it is the innermost, since what stops that stops the loops around it too.
    of_nests.sort_by_key(|outcome| (weight(outcome), outcome.of));
    of_nests.into_iter().map(|outcome| (head(cfg, outcome.of), outcome.of)).collect()
}

/// A gain is the first thing to tell, then what stands in the way of one.
fn weight(outcome: &Outcome) -> u8 {
    match outcome.result {
        Ok(_) => 3,
        // A guess may have got the outer loop past what stops an inner one.
        Err(ref decline) if *decline == Decline::OUT_OF_OPERATIONS => 2,
        Err(Decline::Unsupported(_) | Decline::OverBudget(_) | Decline::Bug(_)) => 1,
        Err(Decline::Unprofitable(_)) => 0,
    }
}
