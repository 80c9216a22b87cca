//! Chooses the regions of a function that get new code. The search offers large regions before
//! small ones; this module decides, when one is declined, whether its parts are still worth trying.

use super::objections;
use crate::decline::{Decline, Objection, Obstacle};
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::emit;
use crate::llvm::{Host, Value};
use crate::options::Options;
use crate::remarks::Remark;

pub struct Chosen<T> {
    /// The branch of the latch of each nest at the top of the region.
    pub latches: Vec<Value>,
    pub planned: T,
}

pub struct Selection<T> {
    /// Dominators first.
    pub chosen: Vec<Chosen<T>>,
    /// Why each loop that is in none of them stays as it is.
    pub declined: Vec<Remark>,
}

pub fn select<T>(
    host: Host,
    cfg: &Cfg,
    options: &Options,
    mut plan: impl FnMut(&Search, &Shape) -> Result<T, Rejection>,
) -> Selection<T> {
    let mut chosen = Vec::new();
    let mut left_alone = Vec::new();
    let mut search = Search::new(host, cfg, options);
    search.run(&mut |search, shape| {
        if shape.loops(cfg).any(|inner| is_processed(cfg.latch_branch(inner))) {
            return Ok(());
        }
        let outcome = match objections::to_region(search, shape) {
            Some(objection) => Err(Decline::from(objection).into()),
            None => plan(search, shape),
        };
        match outcome {
            Ok(planned) => {
                let latches = shape.nests(cfg).map(|nest| cfg.latch_branch(nest)).collect();
                chosen.push(Chosen { latches, planned });
            }
            Err(rejection) if holds_for_all_parts(&rejection, shape, cfg) => {
                left_alone.extend(shape.nests(cfg).map(|nest| (nest, Rejection::from(rejection.decline.clone()))));
            }
            Err(rejection) => return Err(rejection),
        }
        Ok(())
    });
    Selection { chosen, declined: remarks_of(cfg, [search.rejected, left_alone].concat()) }
}

/// Whether an earlier run has made this loop, or kept it as the fallback of new code.
fn is_processed(latch: Value) -> bool {
    latch.loop_property(emit::PROCESSED).is_some()
}

/// Whether the parts of a region would be declined for the same reason.
fn holds_for_all_parts(rejection: &Rejection, shape: &Shape, cfg: &Cfg) -> bool {
    match rejection.decline {
        // The pragma stands on one nest, and says nothing of its neighbours.
        Decline::Unprofitable(Objection::Pragma) => shape.nests(cfg).count() == 1,
        Decline::Unprofitable(_) => true,
        // An import blames an instruction if there are files for smaller regions.
        Decline::Unsupported(Obstacle::Import(_)) => rejection.at.is_none(),
        Decline::Unsupported(_) | Decline::OverBudget(_) | Decline::Bug(_) => false,
    }
}

fn remarks_of(cfg: &Cfg, mut declined: Vec<(LoopId, Rejection)>) -> Vec<Remark> {
    declined.sort_by_key(|(nest, _)| *nest);
    let mut remarks = Vec::new();
    for (nest, Rejection { decline, at }) in declined {
        let latch = cfg.latch_branch(nest);
        if !is_processed(latch) {
            let at = at.filter(|&culprit| !is_processed(culprit)).unwrap_or(latch);
            remarks.push(Remark { at, outcome: Err(decline) });
        }
    }
    remarks
}
