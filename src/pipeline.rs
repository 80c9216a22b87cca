//! The stages of `polly-codegen`, in order. All regions of a function are planned before any IR is written.

mod annotations;
mod blame;
mod budget;
mod copies_back;
mod diagnosis;
mod explanation;
mod objections;
mod readings;
mod selection;
mod stage;
mod variants;

use crate::decline::{Decline, Objection, Obstacle, contain};
use crate::detect::cfg::Cfg;
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search, assignments};
use crate::emit::{self, Plan};
use crate::extract::{Links, Scalars, extract};
use crate::jscop::Import;
use crate::llvm::{Host, Value};
use crate::loops::Program;
use crate::lower::causes::Cause;
use crate::lower::guard::Guard;
use crate::lower::{self, Setting, ast};
use crate::model::{Scop, Tree};
use crate::options::Options;
use crate::plan::{self, Schedule};
use crate::remarks::{self, Outcome};
use crate::target::Target;
use crate::timing::timed;
use crate::{exchange, isl, legality, simplify, verify};
use selection::{Chosen, Selection, select};
use stage::stage;
use std::rc::Rc;
use variants::Variants;

/// A region's new code, ready to be written.
struct Planned {
    /// In the order in which their gates are tried.
    plans: Vec<Plan>,
    /// What was done, for the remark.
    summary: String,
}

/// Returns whether the function has changed.
pub fn optimize(host: Host, options: &Options, outline: bool) -> bool {
    let Some(options) = annotations::options_of_function(host, options) else { return false };
    if !objections::has_loops_to_look_at(host, &options) {
        return false;
    }
    let cfg = Cfg::new(host);
    let anchors = remarks::Anchors::find(&cfg);
    let assignments = if options.import_jscop.is_none() { assignments::find(host.function, &cfg) } else { Vec::new() };
    let stand_ins = emit::StandIns::write(host.function, &assignments);
    let Selection { chosen, declined } =
        timed("detect", || select(host, &cfg, &options, &stand_ins.list, copies_back::plan));
    let generated = generate_regions(host, &chosen, outline);
    let has_changed = generated.outcomes.iter().any(|outcome| outcome.result.is_ok());
    let outcomes = declined.into_iter().chain(generated.outcomes).collect();
    timed("remarks", || remarks::emit(host.function, &cfg, &anchors, &options, outcomes));
    // Last, since a remark may stand at one of these markers.
    emit::drop_lifetime_markers(generated.scoped_slots.into_iter());
    has_changed
}

/// A model that keeps its order, or takes one from a file, has the statements that the printers show.
pub fn scalars_for(options: &Options) -> Scalars {
    if options.optimize && options.import_jscop.is_none() { Scalars::ByVariable } else { Scalars::ByValue }
}

fn extracted(search: &Search, shape: &Shape, options: &Options) -> Result<(Scop, Links), Rejection> {
    stage(options, "extract", || extract(search, shape, scalars_for(options)))
}

/// From the model of a region to its new loops, by up to so many plans. The IR stays as it is.
fn plan_region(
    search: &Search,
    shape: &Shape,
    (original, links): (Scop, Links),
    target: Target,
    options: &Options,
    plans: usize,
) -> Result<Planned, Rejection> {
    let region = Region { search, shape, original: &original, links: Rc::new(links), target, options };
    if let Some(directory) = &options.import_jscop {
        let Import { path, scop, tree } =
            stage(options, "import", || exchange::import(search, shape, &original, directory))?;
        let schedule = Schedule { tree, ..Schedule::original(&original) };
        return Ok(region.with_order(scop, &schedule, format!("as {} says", path.display()))?);
    }
    let checked_and_lowered = |(scop, schedule): (Scop, Schedule)| {
        check_values(&original, &scop, &schedule, options)?;
        region.with_order(scop, &schedule, schedule.summary())
    };
    let mut orders = orders(&original, target, options, plans)?.into_iter();
    let mut planned = checked_and_lowered(orders.next().expect("a region is declined or has a plan"))?;
    for order in orders {
        planned.try_to_append(|| Ok(checked_and_lowered(order)?))?;
    }
    Ok(planned)
}

impl Planned {
    /// Adds code that runs where this one's check fails. It can do without that, so only a bug is an error.
    fn try_to_append(&mut self, plan: impl FnOnce() -> Result<Planned, Rejection>) -> Result<(), Rejection> {
        let other = match contain(plan) {
            Ok(other) => other,
            Err(bug @ Rejection { decline: Decline::Bug(_), .. }) => return Err(bug),
            Err(_) => return Ok(()),
        };
        for diagnosis in self.plans.iter_mut().filter_map(|plan| plan.diagnosis.as_mut()) {
            diagnosis.has_the_last_word = false;
        }
        self.plans.extend(other.plans);
        self.summary += &format!("; or else {}", other.summary);
        Ok(())
    }
}

/// What all plans for a region share.
struct Region<'a> {
    search: &'a Search<'a>,
    shape: &'a Shape,
    original: &'a Scop,
    links: Rc<Links>,
    target: Target,
    options: &'a Options,
}

impl Region<'_> {
    fn with_order(&self, scop: Scop, schedule: &Schedule, mut summary: String) -> Result<Planned, Decline> {
        let Region { search, shape, original, target, options, .. } = *self;
        copies_back::judge(search, schedule, options)?;
        let program = lowered(original, Setting { scop: &scop, target, options }, &schedule.tree)?;
        let guard = stage(options, "guard", || Guard::build(&scop, &original.context, &schedule.gate));
        let causes = Cause::of_checks(original, &scop);
        let diagnosis = diagnosis::of_region(search, shape, &causes, options);
        if !options.tries_every_loop() {
            summary += &remarks::conditions(&guard.gate, &causes);
        }
        Ok(Planned { plans: vec![Plan { scop, links: Rc::clone(&self.links), guard, program, diagnosis }], summary })
    }
}

/// The model of the first plan, and its order. All but that order has been checked against `original`.
pub fn transform(original: &Scop, target: Target, options: &Options) -> Result<(Scop, Schedule), Decline> {
    let (scop, schedule) = orders(original, target, options, 1)?.remove(0);
    check_values(original, &scop, &schedule, options)?;
    Ok((scop, schedule))
}

/// Up to so many models to generate code from, each with its order.
fn orders(original: &Scop, target: Target, options: &Options, most: usize) -> Result<Vec<(Scop, Schedule)>, Decline> {
    if !options.optimize {
        return Ok(vec![(original.clone(), Schedule::original(original))]);
    }
    let scop = screened_and_simplified(original, options)?;
    log::debug!("plans:\n{}", isl::unmetered(|| plan::describe(&scop, target, options)));
    let mut orders = stage(options, "schedule", || plan::schedules(scop, target, options, most > 1))?;
    if !orders.iter().any(|(_, schedule)| schedule.gate.lets_through_any(&original.context)) {
        return Err(Objection::TooShort.into());
    }
    orders.retain(|(scop, schedule)| schedule.gate.lets_through_any(&scop.valid_context()));
    orders.truncate(most);
    if orders.is_empty() { Err(Obstacle::CheckNeverPasses.into()) } else { Ok(orders) }
}

fn check_values(original: &Scop, scop: &Scop, schedule: &Schedule, options: &Options) -> Result<(), Decline> {
    if !options.optimize {
        return Ok(());
    }
    let check = || legality::check_all_but_order(original, scop, &schedule.tree, false);
    stage(options, "legality", check).map_err(Decline::Bug)
}

/// The plans that there are for a region, what each would cost, and the choice.
pub fn describe_plans(original: &Scop, target: Target, options: &Options) -> Result<String, Decline> {
    Ok(plan::describe(&screened_and_simplified(original, options)?, target, options))
}

fn screened_and_simplified(original: &Scop, options: &Options) -> Result<Scop, Decline> {
    if let Some(objection) = objections::to_model(original, options) {
        return Err(objection.into());
    }
    if !options.force && !options.parallel {
        plan::screen(original)?;
    }
    let scop = stage(options, "simplify", || simplified(original, options));
    log::debug!("simplified:\n{scop}");
    Ok(scop)
}

fn simplified(original: &Scop, options: &Options) -> Scop {
    let mut scop = original.clone();
    if !options.force {
        simplify::assume_usual_sizes(&mut scop);
    }
    simplify::simplify(scop)
}

/// The loops that run a result of `original` in the order of `tree`, once that is proved on isl's own loops.
pub fn lowered(original: &Scop, setting: Setting, tree: &Tree) -> Result<Program, Decline> {
    let Setting { scop, options, .. } = setting;
    let ast = stage(options, "ast", || ast::build(scop, tree));
    log::debug!("isl's loops:\n{}", ast.text(scop, 2));
    if !options.force && ast.has_lost_its_lanes() {
        return Err(Objection::IrregularBounds.into());
    }
    stage(options, "order", || legality::check_loops(scop, tree, &ast)).map_err(Decline::Bug)?;
    let program = stage(options, "lower", || lower::lower(setting, &ast, &original.context))?;
    // The interpreter would try sizes and data for which a promise is false.
    if options.verify && !scop.array_ids().any(|array| scop.rests_on_a_promise(array)) {
        // Imported accesses are meant to differ from those of the source.
        let reference = if options.import_jscop.is_some() { scop } else { original };
        // Outside the budget, so that the same nests are optimized as without it.
        let verify = || isl::unmetered(|| verify::verify(reference, scop, &program));
        let sizes = stage(options, "verify", verify).map_err(Decline::Bug)?;
        log::info!("verified at {sizes} sizes");
    }
    Ok(program)
}

struct Generated {
    /// One for each nest.
    outcomes: Vec<Outcome>,
    /// The stack slots that new code uses outside their marked lifetimes.
    scoped_slots: Vec<Value>,
}

/// Writes the new code of each region.
fn generate_regions(host: Host, regions: &[Chosen<Variants>], outline: bool) -> Generated {
    let mut generated = Generated { outcomes: Vec::new(), scoped_slots: Vec::new() };
    // Backwards: new code may use values of an earlier region, whose uses are merged after that.
    for Chosen { nests, options, planned } in regions.iter().rev() {
        let Variants { variants, summary } = planned;
        let generate = || emit::generate(host.function, variants, options, outline);
        let result = contain(|| stage(options, "generate", generate)).map(|()| summary.clone());
        if result.is_ok() {
            generated.scoped_slots.extend(&variants[0].plan.links.border.scoped_slots);
        }
        generated.outcomes.extend(nests.iter().map(|&of| Outcome { of, culprit: None, result: result.clone() }));
    }
    generated
}
