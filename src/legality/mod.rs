//! The check of every result against the model as extracted. It shares no analysis with the
//! transformations.
//!
//! Run in the order of its source, the result computes the original's values ([`values`]). The tree
//! runs each instance once, and keeps its cells safely ([`places`], [`product`], [`storage`]). The loops
//! that isl wrote for it are that tree ([`loops`]), and keep every dependence ([`order`]).

mod equality;
mod flow;
mod loops;
mod order;
mod pairs;
mod places;
mod product;
mod reductions;
mod storage;
#[cfg(test)]
mod tests;
mod values;

use crate::isl::{Map, Set};
use crate::lower::ast::Ast;
use crate::model::{AccessRef, Check, Opcode, Scop, Tree, small_context};

/// The error says what is broken, in a user's terms.
type Verdict = Result<(), String>;

/// Checks that `tree` runs `result` to the effect of `original`, before there are loops for it.
/// Imported accesses are the user's own promise, so with them only the order is checked.
pub fn check(original: &Scop, result: &Scop, tree: &Tree, imported_accesses: bool) -> Verdict {
    check_all_but_order(original, result, tree, imported_accesses)?;
    let context = Context::of(result);
    order::check(result, &places::find(result, tree), &context)
}

/// Checks that `ast` runs the instances of `tree`, and keeps the dependences of `result` with the
/// threads, copies and lanes that it has.
pub fn check_loops(result: &Scop, tree: &Tree, ast: &Ast) -> Verdict {
    let context = Context::of(result);
    let calls = loops::find(result, tree, ast, &context)?;
    loops::check_private_room(result, tree, &calls, &context)?;
    let places: Vec<_> = calls.iter().enumerate().map(|(index, call)| call.place(result, index)).collect();
    order::check(result, &places, &context)
}

/// The part of [`check`] that [`check_loops`] does not cover.
pub fn check_all_but_order(original: &Scop, result: &Scop, tree: &Tree, imported_accesses: bool) -> Verdict {
    require(covers_every_run(original, result), || {
        "the context leaves out parameters for which the new code runs".to_owned()
    })?;
    let context = Context::of(result);
    for stmt in &result.stmts {
        let is_ordered = pairs::name_every_coordinate(&stmt.counters, &stmt.domain)
            || context.is_function(&pairs::graph(&stmt.domain, &stmt.counters).reverse());
        require(is_ordered, || format!("two instances of {} stand for the same iteration", stmt.name))?;
    }
    if !imported_accesses {
        values::check(original, result, &context)?;
        check_single_copies(result, &context)?;
    }
    let places = places::find(result, tree);
    places::check(result, &places, &context)?;
    places.iter().try_for_each(|place| product::check(result, place, &context))?;
    storage::check(result, &places, &context)
}

/// Whether the result is valid wherever its run-time check passes. It may assume more than the
/// original does, if it adds steps to the check that avoid the other parameters.
fn covers_every_run(original: &Scop, result: &Scop) -> bool {
    let mut runs = original.valid_context();
    for added in result.checks.iter().skip(original.checks.len()) {
        if let Check::Avoid(avoided) = added {
            runs = runs.subtract(avoided);
        }
    }
    let stays_within = |own: &Set, new: &Set| own.is_plainly_equal(new) || runs.is_subset(new);
    stays_within(&original.context, &result.context)
        && stays_within(&original.assumed, &result.assumed)
        && (original.invalid.is_plainly_equal(&result.invalid) || runs.is_disjoint(&result.invalid))
}

/// Equal operations on equal inputs have equal values, unless they are `freeze`s. So each of those must run once.
fn check_single_copies(result: &Scop, context: &Context) -> Verdict {
    let mut found: Vec<(AccessRef, Set)> = Vec::new();
    for stmt in &result.stmts {
        for node in stmt.body.iter().filter(|node| node.operation().is_some_and(|own| own.opcode == Opcode::Freeze)) {
            let own = pairs::graph(&stmt.domain, &stmt.counters);
            let claimed = node.claim.via.as_ref().map_or(own.clone(), |via| own.then(via));
            let is_other_copy = |(other, iterations): &(AccessRef, Set)| {
                *other == node.claim.node && !context.excludes(&iterations.intersect(&claimed.range()))
            };
            let runs_once = context.is_function(&claimed.reverse()) && !found.iter().any(is_other_copy);
            require(runs_once, || format!("{} repeats a freeze", stmt.name))?;
            found.push((node.claim.node, claimed.range()));
        }
    }
    Ok(())
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

/// The parameters for which all must hold. Their bounds are large numbers that slow isl down and
/// seldom matter, so each test is first tried without them.
struct Context {
    valid: Set,
    /// A simpler set that holds them.
    hull: Set,
}

impl Context {
    fn of(result: &Scop) -> Context {
        Context { hull: small_context(&result.context), valid: result.valid_context() }
    }

    fn excludes(&self, set: &Set) -> bool {
        set.is_empty() || set.intersect_params(&self.valid).is_empty()
    }

    fn is_subset(&self, part: &Set, whole: &Set) -> bool {
        part.is_plainly_equal(whole) || self.excludes(&part.subtract(whole))
    }

    fn is_equal(&self, one: &Set, other: &Set) -> bool {
        self.is_subset(one, other) && self.is_subset(other, one)
    }

    fn is_function(&self, map: &Map) -> bool {
        map.is_single_valued() || map.intersect_params(&self.valid).is_single_valued()
    }
}
