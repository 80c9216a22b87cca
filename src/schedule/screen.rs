//! Tells from the model as extracted that a region will not gain, where simplifying it would be slow.

use super::strides;
use crate::decline::{Decline, Objection};
use crate::isl::Set;
use crate::llvm::TypeKind;
use crate::model::{Access, Scop, Stmt};

/// The most cases that the parameters may choose among in the outer loop of a nest two deep.
const CASES: usize = 8;

pub fn screen(scop: &Scop) -> Result<(), Decline> {
    match () {
        () if is_checksum(scop) => Err(Decline::Unprofitable(Objection::InGoodOrder)),
        () if is_mostly_cases(scop) => Err(Decline::Unprofitable(Objection::MostlyCases)),
        () => Ok(()),
    }
}

/// Whether it only sums up integers that it reads in order.
fn is_checksum(scop: &Scop) -> bool {
    let is_in_order = |stmt: &Stmt, access: &Access| {
        let moved = |dim| strides::slopes(access, dim).iter().rposition(|&slope| slope != Some(0));
        (0..stmt.depth()).all(|dim| moved(dim) <= moved(stmt.depth() - 1))
    };
    scop.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory()).all(|(at, access)| {
        let node = scop.node(at);
        node.is_read() && matches!(node.ty.kind, TypeKind::Int(_)) && is_in_order(&scop.stmts[at.stmt], access)
    })
}

/// Such code does its work outside the inner loops, and each case multiplies the pieces of its dataflow.
fn is_mostly_cases(scop: &Scop) -> bool {
    let has_many = |nest: &[Stmt]| {
        let (valid, mut cases) = (scop.valid_context(), Vec::<Set>::new());
        nest.iter().filter(|stmt| stmt.depth() == 1).any(|stmt| {
            let case = stmt.domain.params().intersect_params(&valid);
            cases.extend((!cases.iter().any(|known| known.is_equal(&case))).then_some(case));
            cases.len() > CASES
        })
    };
    let mut nests = scop.stmts.chunk_by(|first, second| first.common_depth(second) > 0);
    scop.depth() == 2 && nests.any(|nest| nest.len() > CASES && has_many(nest))
}
