//! Tells from the model as extracted that a region will not gain, where simplifying it would be slow.

use super::{strides, tuning};
use crate::decline::{Decline, Objection};
use crate::isl::Set;
use crate::llvm::TypeKind;
use crate::model::{Access, Scop, Stmt};

pub fn screen(scop: &Scop) -> Result<(), Decline> {
    if is_checksum(scop) {
        return Err(Objection::InGoodOrder.into());
    }
    if is_mostly_cases(scop) {
        return Err(Objection::MostlyCases.into());
    }
    Ok(())
}

/// Whether it only sums up integers that it reads in order.
fn is_checksum(scop: &Scop) -> bool {
    scop.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory()).all(|(at, access)| {
        let node = scop.node(at);
        node.is_read() && matches!(node.ty.kind, TypeKind::Int(_)) && is_in_order(&scop.stmts[at.stmt], access)
    })
}

/// Whether no loop moves a later subscript than the innermost loop does.
fn is_in_order(stmt: &Stmt, access: &Access) -> bool {
    let last_moved = |dim| strides::slopes(access, dim).iter().rposition(|&slope| slope != Some(0));
    (0..stmt.depth()).all(|dim| last_moved(dim) <= last_moved(stmt.depth() - 1))
}

/// Such code does its work outside the inner loops, and each case multiplies the pieces of its dataflow.
fn is_mostly_cases(scop: &Scop) -> bool {
    let nests = scop.stmts.chunk_by(|first, second| first.common_depth(second) > 0);
    let large: Vec<&[Stmt]> = nests.filter(|nest| nest.len() > tuning::MOST_CASES).collect();
    if scop.depth() != 2 || large.is_empty() {
        return false;
    }
    let valid = scop.valid_context();
    large.iter().any(|nest| has_many_cases(nest, &valid))
}

fn has_many_cases(nest: &[Stmt], valid: &Set) -> bool {
    let mut cases: Vec<Set> = Vec::new();
    for stmt in nest.iter().filter(|stmt| stmt.depth() == 1) {
        let case = stmt.domain.params().intersect_params(valid);
        if !cases.iter().any(|known| known.is_equal(&case)) {
            cases.push(case);
        }
        if cases.len() > tuning::MOST_CASES {
            return true;
        }
    }
    false
}
