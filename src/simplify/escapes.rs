//! Gives a value that is used after the region a scalar of its own, copied out at the end, so
//! that the other steps can treat it like any other.

use super::access_mut;
use crate::deps;
use crate::isl::{Aff, Set};
use crate::model::{Access, AccessRef, ArrayId, ArrayKind, Node, NodeId, Op, Scop, Stmt};

pub fn copy_out(scop: &mut Scop) {
    for array in scop.array_ids() {
        let ArrayKind::Scalar { value, phi, escapes: true } = scop.arrays[array].kind else { continue };
        let (_, writes) = deps::reads_and_writes(scop, array);
        if writes.iter().all(|at| scop.stmts[at.stmt].depth() == 0) {
            continue;
        }
        let inner = ArrayId(scop.arrays.len());
        scop.arrays.push(scop.arrays[array].clone());
        scop.arrays[inner].name += "_inner";
        scop.arrays[inner].kind = ArrayKind::Scalar { value, phi, escapes: false };
        for at in scop.accesses_to(array) {
            access_mut(scop, at).array = inner;
        }
        let end = scop.stmts.last().map_or(0, |last| last.positions[0] + 1);
        let domain = where_any_runs(scop, &writes);
        scop.stmts.push(copy_statement(scop, writes[0], domain, vec![end], [inner, array].map(Access::scalar)));
    }
}

/// The domain of a statement outside all loops that runs if one of the writes has.
fn where_any_runs(scop: &Scop, writes: &[AccessRef]) -> Set {
    let none = Set::empty(&scop.space(0));
    writes.iter().fold(none, |all, at| all.union(&scop.stmts[at.stmt].domain.with_rank(0))).coalesce()
}

/// `to = from`, in the name of the write `like`.
pub fn copy_statement(
    scop: &Scop,
    like: AccessRef,
    domain: Set,
    positions: Vec<usize>,
    [from, to]: [Access; 2],
) -> Stmt {
    let (stmt, write) = (&scop.stmts[like.stmt], scop.node(like));
    let body = vec![
        Node { op: Op::Read(from), inputs: Vec::new(), ..write.clone() },
        Node { op: Op::Write(to), inputs: vec![NodeId(0)], ..write.clone() },
    ];
    let counters = (0..domain.rank()).map(|dim| Aff::var(&domain.space(), dim)).collect();
    let name = format!("{}_out{}", stmt.name, scop.stmts.len());
    Stmt { name, origin: stmt.origin, domain, counters, positions, body, spared_divisions: 0 }
}
