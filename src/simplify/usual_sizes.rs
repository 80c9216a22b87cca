//! A loop that is tested at its end runs once even if its bound is 0. LLVM has usually made sure
//! that this never happens, in terms that the model cannot follow, and the extra case splits every
//! domain. Leave such sizes to the original code.

use crate::isl::Set;
use crate::model::{Check, Scop};

/// How many coordinates a convex set ties to the others.
fn equalities(set: &Set) -> usize {
    let sides = set.affine_hull().inequalities().into_iter().filter_map(|side| side.linear());
    sides.filter(|side| side.dims.iter().any(|&slope| slope != 0)).count() / 2
}

pub fn assume_usual_sizes(scop: &mut Scop) {
    let deepest = scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth() && stmt.domain.disjunct_count() > 1);
    for domain in deepest.map(|stmt| stmt.domain.clone()).collect::<Vec<_>>() {
        let valid = scop.valid_context();
        let pieces = domain.disjuncts().into_iter().map(|piece| piece.to_set());
        let pieces = pieces.filter(|piece| !piece.intersect_params(&valid).is_empty());
        let (full, flat): (Vec<Set>, Vec<Set>) = pieces.partition(|piece| equalities(piece) == 0);
        let [full] = &full[..] else { continue };
        let usual = full.params().coalesce();
        if flat.iter().any(|piece| piece.params().is_disjoint(&usual)) {
            scop.checks.push(Check::Avoid(usual.complement()));
            scop.assumed = scop.assumed.intersect(&usual).coalesce();
        }
    }
}
