//! The stages of `polly-codegen`, in order. All regions of a function are planned before any IR is written.

mod objections;
mod selection;
mod stage;

use crate::ast::{self, Guard};
use crate::decline::{Decline, Objection, contain};
use crate::detect::cfg::Cfg;
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::emit::{self, Plan};
use crate::extract::{Links, extract};
use crate::jscop::Import;
use crate::llvm::{Host, Value};
use crate::model::Scop;
use crate::options::Options;
use crate::plan::{self, Schedule};
use crate::remarks::{self, Remark};
use crate::target::Target;
use crate::{exchange, legality, simplify};
use selection::{Chosen, select};
use stage::stage;

/// A region's new code, ready to be written.
struct Planned {
    plan: Plan,
    /// What was done, for the remark.
    summary: String,
}

/// Returns whether the function has changed.
pub fn optimize(host: Host, options: &Options, outline: bool) -> bool {
    if !objections::has_loops_to_look_at(host, options) {
        return false;
    }
    let cfg = Cfg::new(host);
    let target = Target::of(host, options);
    let selection = select(host, &cfg, options, |search, shape| plan_region(search, shape, target));
    let generated = generate_regions(host, &selection.chosen, target, options, outline);
    let mut remarks = selection.declined;
    remarks.extend(generated.remarks);
    remarks::emit(host, &remarks);
    // Last, since a remark may stand at one of these markers.
    emit::drop_lifetime_markers(generated.scoped_slots.into_iter());
    remarks.iter().any(|remark| remark.outcome.is_ok())
}

/// From the IR of a region to its new loops. The IR stays as it is.
fn plan_region(search: &Search, shape: &Shape, target: Target) -> Result<Planned, Rejection> {
    let options = search.options;
    let (original, links) = stage(options, "extract", || extract(search, shape))?;
    let Some(directory) = &options.import_jscop else {
        let (scop, schedule) = transform(&original, target, options)?;
        let plan = lower(&original, scop, &schedule, links, options)?;
        return Ok(Planned { plan, summary: schedule.summary() });
    };
    let Import { path, scop, tree } = exchange::import(search, shape, &original, directory)?;
    let schedule = Schedule { tree, ..Schedule::original(&original) };
    let plan = lower(&original, scop, &schedule, links, options)?;
    Ok(Planned { plan, summary: format!("as {} says", path.display()) })
}

/// The model to generate code from, and its order. Both have been checked against `original`.
pub fn transform(original: &Scop, target: Target, options: &Options) -> Result<(Scop, Schedule), Decline> {
    if !options.optimize {
        return Ok((original.clone(), Schedule::original(original)));
    }
    if let Some(objection) = objections::to_model(original, options) {
        return Err(objection.into());
    }
    if !options.force && !options.parallel {
        plan::screen(original)?;
    }
    let mut scop = stage(options, "simplify", || simplified(original, options));
    log::debug!("simplified:\n{scop}");
    let schedule = stage(options, "schedule", || plan::schedule(&mut scop, target, options))?;
    stage(options, "legality", || legality::check(original, &scop, &schedule.tree, false)).map_err(Decline::Bug)?;
    Ok((scop, schedule))
}

fn simplified(original: &Scop, options: &Options) -> Scop {
    let mut scop = original.clone();
    if !options.force {
        simplify::assume_usual_sizes(&mut scop);
    }
    simplify::simplify(scop)
}

/// The loops that run `scop` in its new order, and the run-time check before them.
fn lower(original: &Scop, scop: Scop, schedule: &Schedule, links: Links, options: &Options) -> Result<Plan, Decline> {
    let ast = stage(options, "ast", || ast::build(&scop, &schedule.tree));
    if !options.force && ast.has_lost_its_lanes() {
        return Err(Objection::IrregularBounds.into());
    }
    let guard = stage(options, "guard", || Guard::build(&scop, &original.context, &schedule.gate));
    log::debug!("lowered:\n{}", ast.text(&scop, 2));
    Ok(Plan { scop, links, guard, ast })
}

struct Generated {
    /// One for each nest.
    remarks: Vec<Remark>,
    /// The stack slots that new code uses outside their marked lifetimes.
    scoped_slots: Vec<Value>,
}

/// Writes the new code of each region.
fn generate_regions(
    host: Host,
    regions: &[Chosen<Planned>],
    target: Target,
    options: &Options,
    outline: bool,
) -> Generated {
    let mut remarks = Vec::new();
    let mut scoped_slots = Vec::new();
    // Backwards: new code may use values of an earlier region, whose uses are merged after that.
    for region in regions.iter().rev() {
        let Planned { plan, summary } = &region.planned;
        let generate = || emit::generate(host.function, plan, target, options, outline);
        let outcome = contain(|| stage(options, "generate", generate)).map(|()| summary.clone());
        if outcome.is_ok() {
            scoped_slots.extend(&plan.links.border.scoped_slots);
        }
        remarks.extend(region.latches.iter().rev().map(|&at| Remark { at, outcome: outcome.clone() }));
    }
    remarks.reverse();
    Generated { remarks, scoped_slots }
}
