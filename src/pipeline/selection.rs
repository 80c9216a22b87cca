//! Chooses the regions of a function that get new code. The search offers large regions before
//! small ones; this module decides, when one is declined, whether its parts are still worth trying.

use super::budget::Budgets;
use super::{annotations, blame, explanation, objections};
use crate::decline::{Decline, Objection, Obstacle};
use crate::detect::assignments::StandIn;
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::region::Region;
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::emit;
use crate::llvm::{Host, Value};
use crate::options::Options;
use crate::remarks::Outcome;

pub struct Chosen<T> {
    /// The outermost loops of the region.
    pub nests: Vec<LoopId>,
    pub options: Options,
    pub planned: T,
}

pub struct Selection<T> {
    /// Dominators first.
    pub chosen: Vec<Chosen<T>>,
    /// Why each loop that is in none of them stays as it is.
    pub declined: Vec<Outcome>,
}

pub fn select<T>(
    host: Host,
    cfg: &Cfg,
    options: &Options,
    stand_ins: &[StandIn],
    plan: impl Fn(&Search, &Shape, &Options) -> Result<T, Rejection>,
) -> Selection<T> {
    let mut chosen = Vec::new();
    let mut declined = Vec::new();
    let mut budgets = Budgets::default();
    let mut search = Search::new(host, cfg, options);
    search.takes_all_forms = crate::exchange::takes_all_forms(host, options);
    search.stand_ins = stand_ins;
    search.run(&mut |search, shape| {
        if shape.loops(cfg).any(|inner| is_processed(cfg.latch_branch(inner))) {
            return Ok(());
        }
        match attempt(search, shape, &mut budgets, &plan) {
            Ok(region) => chosen.push(region),
            Err(rejection) if holds_for_all_parts(&rejection, shape, cfg) => {
                for nest in shape.nests(cfg) {
                    let decline = match &rejection.decline {
                        Decline::Unprofitable(objection) => explanation::of_nest(search, shape, nest, objection).into(),
                        other => other.clone(),
                    };
                    declined.push((nest, Rejection::from(decline)));
                }
            }
            Err(rejection) => return Err(rejection),
        }
        Ok(())
    });
    declined.extend(search.rejected);
    declined.retain(|(nest, _)| !is_processed(cfg.latch_branch(*nest)));
    Selection {
        chosen,
        declined: declined.into_iter().map(|(of, rejection)| outcome(of, rejection, cfg, options)).collect(),
    }
}

fn attempt<T>(
    search: &Search,
    shape: &Shape,
    budgets: &mut Budgets,
    plan: impl Fn(&Search, &Shape, &Options) -> Result<T, Rejection>,
) -> Result<Chosen<T>, Rejection> {
    let cfg = search.cfg;
    let options = annotations::options_of_region(cfg, shape, search.options).map_err(Decline::from)?;
    if let Some(objection) = objections::to_region(search, shape, &options) {
        return Err(Decline::from(objection).into());
    }
    if objections::has_too_many_accesses(search, shape, &options) {
        // An obstacle tells the user more, and the search which parts to try.
        Region::validate(search, shape, &[])?;
        return Err(Decline::OverBudget("loads and stores").into());
    }
    let planned = budgets.spend(cfg, shape, options.isl_budget(), || plan(search, shape, &options))?;
    Ok(Chosen { nests: shape.nests(cfg).collect(), options, planned })
}

fn outcome(of: LoopId, rejection: Rejection, cfg: &Cfg, options: &Options) -> Outcome {
    let decline = match (rejection.decline, rejection.at) {
        (Decline::Unsupported(obstacle), Some(culprit)) => blame::refine(obstacle, culprit, of, cfg, options).into(),
        (other, _) => other,
    };
    Outcome { of, culprit: rejection.at.filter(|&culprit| !is_processed(culprit)), result: Err(decline) }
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
        Decline::Unprofitable(Objection::MixedOptions) => false,
        Decline::Unprofitable(_) => true,
        // An import blames an instruction if there are files for smaller regions.
        Decline::Unsupported(Obstacle::Import(_)) => rejection.at.is_none(),
        Decline::Unsupported(_) | Decline::OverBudget(_) | Decline::Bug(_) => false,
    }
}
