//! A loop that is tested at its end runs once even if its bound is 0. LLVM has usually made sure
//! that this never happens, in terms that the model cannot follow, and the extra case splits every
//! domain. Leave such sizes to the original code.

use super::copied_back;
use crate::isl::{BasicSet, Set};
use crate::model::{ArrayKind, Check, Node, Scop, Stmt};

/// Adds the assumption to `scop`, and to its run-time check.
pub fn assume_usual_sizes(scop: &mut Scop) {
    let split = scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth() && stmt.domain.disjunct_count() > 1);
    let mut domains: Vec<Set> = split.map(|stmt| stmt.domain.clone()).collect();
    domains.dedup_by(|own, before| own.is_plainly_equal(before));
    let mut valid = None;
    for domain in domains {
        if let Some(usual) = usual_sizes(&domain, valid.get_or_insert_with(|| scop.valid_context())) {
            assume(scop, &usual);
            valid = None;
        }
    }
    if let Some(usual) = sizes_with_work(scop) {
        assume(scop, &usual);
    }
    for usual in copied_back::usual_parameters(scop) {
        assume(scop, &usual);
    }
}

fn assume(scop: &mut Scop, usual: &Set) {
    scop.checks.push(Check::Avoid(usual.complement()));
    scop.assumed = scop.assumed.intersect(usual).coalesce();
}

/// The parameters for which the innermost loops run, if the others stand in the way. LLVM gives a sum
/// without terms a path of its own, or a scalar of its own that hands on the first value.
fn sizes_with_work(scop: &Scop) -> Option<Set> {
    let deepest = scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth());
    let usual = deepest.map(|stmt| stmt.domain.params()).reduce(|all, more| all.union(&more))?.simple_hull().to_set();
    let is_only_for_others = |stmt: &Stmt| stmt.domain.intersect_params(&usual).is_empty();
    let reads_a_scalar_for_others = |stmt: &Stmt| {
        let mut reads = stmt.body.iter().filter(|node| node.is_read()).filter_map(Node::access);
        reads.any(|read| matches!(scop.arrays[read.array].kind, ArrayKind::Scalar { phi: true, .. }))
            && !stmt.domain.params().intersect(&scop.context).is_subset(&usual)
    };
    // Cases of the check that have no work blur what it tells of those that have.
    let is_blurred = scop.assumed.disjunct_count() > 1 && scop.stmts.iter().any(|own| own.domain.disjunct_count() > 1);
    (is_blurred || scop.stmts.iter().any(|stmt| is_only_for_others(stmt) || reads_a_scalar_for_others(stmt)))
        .then_some(usual)
}

/// The parameters for which the one piece of full dimension has points, if a flat piece is only for others.
fn usual_sizes(domain: &Set, valid: &Set) -> Option<Set> {
    let mut pieces: Vec<Set> = domain.disjuncts().iter().map(BasicSet::to_set).collect();
    pieces.retain(|piece| !piece.intersect_params(valid).is_empty());
    let (flat, full): (Vec<Set>, Vec<Set>) = pieces.into_iter().partition(is_flat);
    let [full] = &full[..] else { return None };
    let usual = full.params().coalesce();
    if flat.iter().any(|piece| piece.params().is_disjoint(&usual)) {
        return Some(usual);
    }
    let [flat] = &flat[..] else { return None };
    sizes_of_one_piece(&flat.union(full), &usual)
}

/// The flat piece may be the first iteration, for all parameters: `i = 0 or 0 < i < n`. Where the loop
/// runs `twice` the two are one piece, `0 <= i < n`, and these are the parameters for which that has points.
fn sizes_of_one_piece(domain: &Set, twice: &Set) -> Option<Set> {
    let joined = domain.intersect_params(twice).coalesce();
    if joined.disjunct_count() != 1 {
        return None;
    }
    let whole = joined.gist_params(twice);
    let usual = whole.params().coalesce();
    domain.intersect_params(&usual).is_equal(&whole.intersect_params(&domain.params())).then_some(usual)
}

/// Whether a convex set fixes a coordinate, or ties it to the others.
fn is_flat(set: &Set) -> bool {
    let mut sides = set.affine_hull().inequalities().into_iter().filter_map(|side| side.linear());
    sides.any(|side| side.dims.iter().any(|&slope| slope != 0))
}
