//! The stages of `polly-codegen`, in order.

use crate::ast::{self, Guard};
use crate::decline::{Decline, contain};
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::emit::{self, Plan};
use crate::extract::{Links, extract};
use crate::jscop::Import;
use crate::llvm::{Host, Value};
use crate::model::Scop;
use crate::options::Options;
use crate::remarks::{self, Remark};
use crate::schedule::{self, Schedule};
use crate::target::Target;
use crate::{exchange, fault, isl, legality, simplify};

/// Runs one stage on a budget of its own.
fn stage<T>(options: &Options, name: &str, work: impl FnOnce() -> T) -> T {
    isl::budget(options.max_operations);
    fault::inject(options, name);
    let start = std::time::Instant::now();
    let result = work();
    log::info!("{name}: {} us", start.elapsed().as_micros());
    result
}

/// The model to generate code from, and its order.
pub fn transform(original: &Scop, target: Target, options: &Options) -> Result<(Scop, Schedule), Decline> {
    if !options.optimize {
        return Ok((original.clone(), Schedule::original(original)));
    }
    if options.unprofitable_scalar_accesses && !options.force && original.loops_free_of_scalars() < 2 {
        return Err(Decline::Unprofitable("its statements write scalars, and unprofitable-scalar-accs is set"));
    }
    if !options.force && !options.parallel {
        schedule::screen(original)?;
    }
    let mut original = original.clone();
    let mut scop = stage(options, "simplify", || {
        if !options.force {
            simplify::assume_usual_sizes(&mut original);
        }
        simplify::simplify(original.clone())
    });
    log::debug!("simplified:\n{scop}");
    let schedule = stage(options, "schedule", || schedule::schedule(&mut scop, target, options))?;
    stage(options, "legality", || legality::check(&original, &scop, &schedule.tree, false)).map_err(Decline::Bug)?;
    Ok((scop, schedule))
}

fn plan(
    search: &Search,
    shape: &Shape,
    original: &Scop,
    links: Links,
    target: Target,
) -> Result<(Plan, String), Rejection> {
    let options = search.options;
    let (scop, schedule, summary) = match &options.import_jscop {
        Some(directory) => {
            let Import { path, scop, tree } = exchange::import(search, shape, original, directory)?;
            (scop, Schedule { tree, ..Schedule::original(original) }, format!("as {} says", path.display()))
        }
        None => {
            let (scop, schedule) = transform(original, target, options)?;
            let summary = schedule.summary();
            (scop, schedule, summary)
        }
    };
    let ast = stage(options, "ast", || ast::build(&scop, &schedule.tree));
    if !options.force && ast.has_lost_its_lanes() {
        return Err(Decline::Unprofitable("its bounds are too irregular for vector code").into());
    }
    let guard = stage(options, "guard", || Guard::build(&scop, &original.context, &schedule.gate));
    log::debug!("{:?}:\n{}", shape.entry, ast.text(&scop, 2));
    Ok((Plan { scop, links, guard, ast }, summary))
}

/// What speaks against a region before it is modelled.
fn objection(search: &Search, shape: &Shape) -> Option<&'static str> {
    let (cfg, function) = (search.cfg, search.host.function);
    let is_opted_out = |inner: LoopId| {
        let property = |name| cfg.latch_branch(inner).loop_property(name);
        property("llvm.loop.disable_nonforced").is_some()
            || property("llvm.loop.unroll_and_jam.disable").is_some()
            || property("llvm.loop.vectorize.width") == Some(1)
            || ["llvm.loop.vectorize.enable", "llvm.loop.distribute.enable"]
                .into_iter()
                .any(|name| property(name) == Some(0))
    };
    match () {
        () if search.options.force => None,
        () if function.has_attribute("optsize") || function.has_attribute("minsize") => {
            Some("the function is optimized for size")
        }
        () if shape.loops(cfg).any(is_opted_out) => Some("a pragma turns loop transformations off"),
        () if search.options.import_jscop.is_some() => None,
        () if shape.nests(cfg).all(|nest| cfg.height(nest) < 2) => Some("a single loop is left to LLVM's vectorizer"),
        () => None,
    }
}

/// Returns whether the function has changed.
pub fn optimize(host: Host, options: &Options, outline: bool) -> bool {
    let least_depth = if options.force || options.import_jscop.is_some() || host.wants_remarks() { 1 } else { 2 };
    if host.loop_depth() < least_depth {
        return false;
    }
    let (cfg, target) = (Cfg::new(host), Target::of(host, options));
    let is_processed = |inner: LoopId| cfg.latch_branch(inner).loop_property(emit::PROCESSED).is_some();
    let (mut search, mut plans, mut left_alone) = (Search::new(host, &cfg, options), Vec::new(), Vec::new());
    search.run(&mut |search, shape| {
        if shape.loops(&cfg).any(is_processed) {
            return Ok(());
        }
        let decline = match objection(search, shape) {
            Some(reason) if shape.nests(&cfg).count() > 1 && reason.starts_with("a pragma") => {
                return Err(Decline::Unprofitable(reason).into());
            }
            Some(reason) => Decline::Unprofitable(reason),
            None => {
                let (scop, links) = stage(options, "extract", || extract(search, shape))?;
                match plan(search, shape, &scop, links, target) {
                    Ok(plan) => {
                        plans.push((shape.clone(), plan));
                        return Ok(());
                    }
                    Err(Rejection { decline: decline @ Decline::Unprofitable(_), .. }) => decline,
                    Err(Rejection { decline, at: None }) if options.import_jscop.is_some() => decline,
                    Err(rejection) => return Err(rejection),
                }
            }
        };
        left_alone.extend(shape.nests(&cfg).map(|nest| (nest, Rejection::from(decline.clone()))));
        Ok(())
    });
    let mut declined = [search.rejected, left_alone].concat();
    declined.sort_by_key(|(nest, _)| *nest);
    let remark = |(nest, Rejection { decline, at })| {
        let at = at.filter(|at: &Value| at.loop_property(emit::PROCESSED).is_none());
        Remark { at: at.unwrap_or(cfg.latch_branch(nest)), outcome: Err(decline) }
    };
    let mut remarks: Vec<Remark> = declined.into_iter().filter(|(nest, _)| !is_processed(*nest)).map(remark).collect();

    // Backwards: new code may use values of an earlier region, whose uses are merged after that.
    let latches: Vec<Vec<Value>> =
        plans.iter().map(|(shape, _)| shape.nests(&cfg).map(|nest| cfg.latch_branch(nest)).collect()).collect();
    let generate = |(_, (plan, _)): &(Shape, (Plan, String))| {
        contain(|| stage(options, "generate", || emit::generate(host.function, plan, target, options, outline)))
    };
    let outcomes: Vec<Result<(), Decline>> = plans.iter().rev().map(generate).collect();
    let mut scoped_slots = Vec::new();
    for (((_, (plan, summary)), latches), outcome) in plans.iter().zip(latches).zip(outcomes.iter().rev()) {
        scoped_slots.extend(plan.links.border.scoped_slots.iter().filter(|_| outcome.is_ok()));
        remarks.extend(latches.into_iter().map(|at| Remark { at, outcome: outcome.clone().map(|()| summary.clone()) }));
    }
    remarks::emit(host, &remarks);
    emit::drop_lifetime_markers(scoped_slots.into_iter().copied());
    outcomes.iter().any(Result::is_ok)
}
