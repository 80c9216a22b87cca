//! Pieces of the CFG with one entry, one normal exit and any number of side exits.

use super::cfg::{BlockId, Cfg, LoopId};
use crate::limits;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub entry: BlockId,
    pub exit: BlockId,
    /// The innermost loop around all of it.
    pub level: Option<LoopId>,
    /// In order.
    pub blocks: Vec<BlockId>,
}

impl Shape {
    pub fn contains(&self, id: BlockId) -> bool {
        self.blocks.binary_search(&id).is_ok()
    }

    pub fn loops(&self, cfg: &Cfg) -> impl Iterator<Item = LoopId> {
        self.blocks.iter().filter_map(|&id| cfg.loop_at(id)).filter(|&found| Some(found) != self.level)
    }

    /// The outermost loops.
    pub fn nests(&self, cfg: &Cfg) -> impl Iterator<Item = LoopId> {
        self.loops(cfg).filter(|&found| cfg.parent(found) == self.level)
    }
}

/// The shapes in the body of `level` that start at `entry`, from the smallest up.
///
/// Blocks and whole loops are taken in order; whenever all edges out of what has been taken
/// lead to one block, that is an exit.
pub fn shapes_from(cfg: &Cfg, entry: BlockId, level: Option<LoopId>) -> impl Iterator<Item = Shape> {
    let (mut taken, mut frontier) = (BTreeSet::new(), BTreeSet::from([entry]));
    let nested = move |id| cfg.loop_at(id).filter(|&found| Some(found) != level);
    let can_take = move |taken: &BTreeSet<BlockId>, id: BlockId| {
        let is_at_level = nested(id).map_or(cfg.blocks[id].innermost, |inner| cfg.parent(inner)) == level;
        let is_covered =
            |from: &BlockId| taken.contains(from) || nested(id).is_some_and(|inner| cfg.contains(inner, *from));
        let goes_on = nested(id).is_some() || cfg.onward(id).next().is_some();
        let is_fresh = id > entry && cfg.blocks[id].predecessors.iter().all(is_covered);
        is_at_level && goes_on && (taken.is_empty() || is_fresh)
    };
    std::iter::from_fn(move || {
        loop {
            let next = frontier.iter().copied().find(|&id| can_take(&taken, id))?;
            let unit = nested(next).map_or(vec![next], |inner| cfg.blocks[inner.0].members.clone());
            if !taken.is_empty() && taken.len() + unit.len() > limits::BLOCKS {
                return None;
            }
            frontier.remove(&next);
            let stays_in_unit = |to: &BlockId| nested(next).is_some() && unit.binary_search(to).is_ok();
            frontier.extend(unit.iter().flat_map(|&from| cfg.onward(from)).filter(|to| !stays_in_unit(to)));
            taken.extend(unit);
            match frontier.first() {
                Some(&exit) if frontier.len() == 1 && (!taken.contains(&exit) || level == Some(LoopId(exit))) => {
                    return Some(Shape { entry, exit, level, blocks: taken.iter().copied().collect() });
                }
                _ => {}
            }
        }
    })
}
