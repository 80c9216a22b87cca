//! Keeps the cells that a nest accumulates into in slots, which become registers.
//!
//! ```text
//! for k { A[i] = A[i] + ... }   =>   if the loop runs { s = A[i]; for k { s = s + ... }; A[i] = s }
//! ```
//!
//! The schedule says which stores may be held, and the check has proved that. What is decided here is
//! where that is safe to do: around loops that certainly make the store if they run at all.

use crate::loops::{Access, Expr, Loop, Names, Place, Program, Scope, Slot, Step, Store, Value, any_step, visit_mut};

pub fn hold_results(program: &mut Program) {
    program.body = hold_in(&mut program.names, std::mem::take(&mut program.body));
}

fn hold_in(names: &mut Names, steps: Vec<Step>) -> Vec<Step> {
    let rewrite = |step: Step| {
        let held = if let Step::For(outer) = &step { held_stores(outer) } else { None };
        match held {
            Some((runs, stores)) => Step::only_if(runs, hold(names, step, stores)),
            None => step.map_bodies(|body| hold_in(names, body)),
        }
    };
    steps.into_iter().map(rewrite).collect()
}

/// The loops that lie right inside one another, from `outer` on, with bounds that do not change meanwhile.
fn box_of_loops(outer: &Loop) -> Vec<&Loop> {
    let mut loops = vec![outer];
    while let [step @ Step::For(inner)] = &loops[loops.len() - 1].body[..]
        && !loops.iter().any(|around| step.is_steered_by(around.var))
    {
        loops.push(inner);
    }
    loops
}

/// The condition that a nest runs, and one store to each cell that can be held throughout it.
fn held_stores(outer: &Loop) -> Option<(Expr, Vec<Store>)> {
    let loops = box_of_loops(outer);
    let mut stores: Vec<Store> = Vec::new();
    for step in &loops[loops.len() - 1].body {
        let Step::Unit(unit) = step else { return None };
        for step in &unit.body {
            if let Step::Store(store) = step
                && can_hold(store, &loops)
                && stores.iter().all(|known| known.access.place != store.access.place)
            {
                stores.push(store.clone());
            }
        }
    }
    let runs = loops.iter().fold(Expr::int(1), |all, own| all.and(&own.first.at_most(&own.last)));
    (!stores.is_empty()).then_some((runs, stores))
}

fn can_hold(store: &Store, loops: &[&Loop]) -> bool {
    let Place::Cell(cell) = &store.access.place else { return false };
    let moves = cell.subscripts.iter().any(|subscript| loops.iter().any(|own| subscript.uses(own.var)));
    let defines_mask = |step: &Step| matches!(step, Step::Define(own) if Some(own.result) == store.access.mask);
    // Lanes that share a cell load it as a scalar.
    let is_scalar_in_part = |step: &Step| {
        matches!(step, Step::Define(own) if own.ty != store.ty) && step.access().is_some_and(|own| is_same(own, store))
    };
    store.held_from.is_some_and(|depth| depth <= loops[0].depth)
        && !moves
        && !any_step(&loops[0].body, &|step| defines_mask(step) || is_scalar_in_part(step))
}

/// A load and a store of the same cells may differ in their pattern.
fn is_same(access: &Access, store: &Store) -> bool {
    match (&access.place, &store.access.place) {
        (Place::Cell(own), Place::Cell(held)) => own.memory == held.memory && own.subscripts == held.subscripts,
        _ => false,
    }
}

fn hold(names: &mut Names, nest: Step, stores: Vec<Store>) -> Vec<Step> {
    let (mut before, mut nest, mut after) = (Vec::new(), vec![nest], Vec::new());
    for store in stores {
        let slot = names.new_slot(Slot { ty: store.ty, scope: Scope::Local, array: None });
        let first = names.define(&mut before, store.ty, Value::Load(store.access.clone()));
        before.push(Step::store(Access::slot(slot), store.ty, first));
        visit_mut(&mut nest, &mut |step| {
            let is_store = matches!(step, Step::Store(_));
            if let Some(access) = step.access_mut().filter(|access| is_same(access, &store)) {
                // The lanes that the last store leaves out may hold anything.
                let mask = access.mask.filter(|_| is_store && access.mask != store.access.mask);
                *access = Access { mask, ..Access::slot(slot) };
            }
        });
        let value = names.define(&mut after, store.ty, Value::Load(Access::slot(slot)));
        after.push(Step::Store(Store { value, held_from: None, ..store }));
    }
    [before, nest, after].concat()
}
