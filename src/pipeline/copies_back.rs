//! Time loops that end each step with one of [Fortran's assignments](crate::detect::assignments).
//!
//! The check fails if the first such call has to allocate, and the nests beside it then lose their gain too.
//! So the call is modelled only for the sake of tiles across time steps, which cannot do without it.

use super::variants::{Variants, plan_variants};
use crate::decline::{Decline, Objection, Obstacle, contain};
use crate::detect::assignments::StandIn;
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::options::Options;
use crate::plan::Schedule;

/// Plans a region with the stand-ins for its assignments, or else without.
pub fn plan(search: &Search, shape: &Shape, options: &Options) -> Result<Variants, Rejection> {
    let cfg = search.cfg;
    let nest_of = |own: &StandIn| {
        let block = cfg.block_of(own.call)?;
        Some((own.call, shape.nests(cfg).find(|&nest| cfg.contains(nest, block))?))
    };
    let without = || plan_variants(&search.without_stand_ins(), shape, options);
    let Some((call, nest)) = search.stand_ins.iter().find_map(nest_of) else { return without() };
    // Blaming a block beside the nest makes the search go on to the nest alone.
    if let Some(&beside) = shape.blocks.iter().rfind(|&&block| !cfg.contains(nest, block)) {
        return Err(Rejection { decline: Obstacle::Call(call.callee()).into(), at: Some(cfg.terminator(beside)) });
    }
    match contain(|| plan_variants(search, shape, options)) {
        Err(Rejection { decline, .. }) if !matches!(decline, Decline::Bug(_)) => {
            log::debug!("with its assignments as copies: {decline}");
            without()
        }
        outcome => outcome,
    }
}

/// Declines an order that is no reason to rely on stand-ins.
pub fn judge(search: &Search, schedule: &Schedule, options: &Options) -> Result<(), Decline> {
    let is_worth_it = search.stand_ins.is_empty() || options.force || schedule.has_time_tiles();
    if is_worth_it { Ok(()) } else { Err(Objection::TooShort.into()) }
}
