//! Gives a value that is used after the region a scalar of its own, copied out at the end, so
//! that the other steps can treat it like any other.

use crate::isl::Set;
use crate::model::{Access, AccessRef, ArrayId, ArrayKind, Node, NodeId, Op, Scop, Stmt};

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
    let counters = (0..domain.rank()).map(|dim| crate::isl::Aff::var(&domain.space(), dim)).collect();
    Stmt {
        name: format!("{}_out{}", stmt.name, scop.stmts.len()),
        origin: stmt.origin,
        domain,
        counters,
        positions,
        body,
    }
}

pub fn copy_out(scop: &mut Scop) {
    for array in scop.array_ids() {
        let ArrayKind::Scalar { value, phi, escapes: true } = scop.arrays[array].kind else { continue };
        let (accesses, inner) = (scop.accesses_to(array), ArrayId(scop.arrays.len()));
        let writes: Vec<AccessRef> = accesses.iter().copied().filter(|&at| scop.node(at).is_write()).collect();
        if writes.iter().all(|at| scop.stmts[at.stmt].depth() == 0) {
            continue;
        }
        let mut twin = scop.arrays[array].clone();
        (twin.name, twin.kind) = (twin.name + "_inner", ArrayKind::Scalar { value, phi, escapes: false });
        scop.arrays.push(twin);
        accesses.iter().for_each(|at| {
            scop.stmts[at.stmt].body[at.node].access_mut().into_iter().for_each(|access| access.array = inner)
        });
        let domain = writes
            .iter()
            .fold(Set::empty(&scop.space(0)), |all, at| all.union(&scop.stmts[at.stmt].domain.with_rank(0)))
            .coalesce();
        let position = scop.stmts.last().map_or(0, |last| last.positions[0] + 1);
        scop.stmts.push(copy_statement(scop, writes[0], domain, vec![position], [inner, array].map(Access::scalar)));
    }
}
