//! A loop that is tested at its end runs once even if its bound is 0. LLVM has usually made sure
//! that this never happens, in terms that the model cannot follow, and the extra case splits every
//! domain. Leave such sizes to the original code.

use crate::isl::{BasicSet, Set};
use crate::model::{Check, Scop};

/// Adds the assumption to `scop`, and to its run-time check.
pub fn assume_usual_sizes(scop: &mut Scop) {
    for id in scop.stmt_ids() {
        let stmt = &scop.stmts[id];
        if stmt.depth() < scop.depth() || stmt.domain.disjunct_count() < 2 {
            continue;
        }
        if let Some(usual) = usual_sizes(&stmt.domain, &scop.valid_context()) {
            assume(scop, &usual);
        }
    }
    if let Some(usual) = sizes_with_work(scop) {
        assume(scop, &usual);
    }
}

fn assume(scop: &mut Scop, usual: &Set) {
    scop.checks.push(Check::Avoid(usual.complement()));
    scop.assumed = scop.assumed.intersect(usual).coalesce();
}

/// The parameters for which the innermost loops run, if some statements are only for others. LLVM
/// gives a sum without terms a path of its own.
fn sizes_with_work(scop: &Scop) -> Option<Set> {
    let deepest = scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth());
    let usual = deepest.map(|stmt| stmt.domain.params()).reduce(|all, more| all.union(&more))?.simple_hull().to_set();
    scop.stmts.iter().any(|stmt| stmt.domain.intersect_params(&usual).is_empty()).then_some(usual)
}

/// The parameters for which the one piece of full dimension has points, if a flat piece is only for others.
fn usual_sizes(domain: &Set, valid: &Set) -> Option<Set> {
    let mut pieces: Vec<Set> = domain.disjuncts().iter().map(BasicSet::to_set).collect();
    pieces.retain(|piece| !piece.intersect_params(valid).is_empty());
    let (flat, full): (Vec<Set>, Vec<Set>) = pieces.into_iter().partition(is_flat);
    let [full] = &full[..] else { return None };
    let usual = full.params().coalesce();
    flat.iter().any(|piece| piece.params().is_disjoint(&usual)).then_some(usual)
}

/// Whether a convex set fixes a coordinate, or ties it to the others.
fn is_flat(set: &Set) -> bool {
    let mut sides = set.affine_hull().inequalities().into_iter().filter_map(|side| side.linear());
    sides.any(|side| side.dims.iter().any(|&slope| slope != 0))
}
