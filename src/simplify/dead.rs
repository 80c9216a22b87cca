//! Removes writes that nothing needs.

use super::inner_scalars;
use crate::deps;
use crate::isl::Set;
use crate::model::{AccessRef, ArrayId, NodeId, Scop};

fn drop_writes(scop: &mut Scop, dead: &[AccessRef]) {
    for id in scop.stmt_ids() {
        let own: Vec<NodeId> = dead.iter().filter(|at| at.stmt == id).map(|at| at.node).collect();
        scop.stmts[id].prune(&own);
    }
    scop.stmts.retain(|stmt| !stmt.writes().is_empty());
}

/// Scalars that lead to nothing that lives on, even if they feed one another.
pub fn drop_unused_scalars(scop: &mut Scop) {
    let mut unused = inner_scalars(scop);
    loop {
        let before = unused.len();
        for stmt in &scop.stmts {
            let is_root = |(_, node): &(NodeId, &crate::model::Node)| {
                !node.is_read()
                    && node.access().map_or(matches!(node.op, crate::model::Op::Branch(_)), |access| {
                        !unused.contains(&access.array)
                    })
            };
            let needed = stmt.slice(stmt.nodes().filter(is_root).map(|(id, _)| id));
            unused.retain(|&array| {
                !needed.iter().any(|&id| stmt.body[id].access().is_some_and(|access| access.array == array))
            });
        }
        if unused.len() == before {
            break;
        }
    }
    let dead: Vec<AccessRef> = unused.into_iter().flat_map(|array| scop.accesses_to(array)).collect();
    drop_writes(scop, &dead);
}

/// Whether a write stores what its cell holds already, or what a later one of its statement stores.
fn is_idle(scop: &Scop, at: AccessRef) -> bool {
    let (stmt, write) = (&scop.stmts[at.stmt], scop.access(at));
    let value = scop.node(at).inputs[0];
    let between = |from: NodeId, to: NodeId| {
        stmt.accesses()
            .filter(move |&(id, other)| from < id && id < to && other.array == write.array)
            .map(|(id, _)| &stmt.body[id])
    };
    let is_same_cell =
        |id: NodeId| stmt.body[id].access().is_some_and(|other| other.has_cells_of(write) && other.is_exact());
    let is_copy =
        stmt.body[value].is_read() && is_same_cell(value) && between(value, at.node).all(|node| node.is_read());
    let repeats =
        |&later: &NodeId| later > at.node && is_same_cell(later) && between(at.node, later).all(|node| node.is_write());
    // Where dataflow is not exact, the check of the result can only see that all writes have stayed.
    write.is_exact() && (is_copy || stmt.writes().iter().any(repeats)) && deps::has_exact_flow(scop, write.array)
}

/// The instances of a write that are overwritten for certain later on.
pub fn overwritten(scop: &Scop, write: AccessRef, by: &[AccessRef]) -> Set {
    let later = |&other: &AccessRef| {
        deps::in_order(scop, write, other, &scop.relation(write).then(&scop.relation(other).reverse())).domain()
    };
    let exact = by.iter().filter(|&&other| scop.access(other).is_exact());
    exact.map(later).fold(Set::empty(&scop.stmts[write.stmt].domain.space()), |all, more| all.union(&more))
}

pub fn drop_idle_writes(scop: &mut Scop) {
    loop {
        let idle = scop.accesses().map(|(at, _)| at).find(|&at| scop.node(at).is_write() && is_idle(scop, at));
        let Some(idle) = idle else { break };
        drop_writes(scop, &[idle]);
    }
}

/// Looks at scalars, and at the arrays that scalars have been moved into.
pub fn drop_dead_writes(scop: &mut Scop, targets: &[ArrayId]) {
    drop_idle_writes(scop);
    for array in [targets, &inner_scalars(scop)].concat() {
        let (reads, writes) = deps::reads_and_writes(scop, array);
        let flows = deps::sources(scop, &reads);
        let mut dead = Vec::new();
        for &write in writes.iter().filter(|&&write| scop.access(write).is_exact()).collect::<Vec<_>>() {
            let domain = scop.stmts[write.stmt].domain.clone();
            let unread = flows
                .iter()
                .filter(|flow| flow.from == write)
                .fold(domain.clone(), |rest, flow| rest.subtract(&flow.pairs.domain()));
            if unread.is_empty() {
                continue;
            }
            let needless = if scop.arrays[array].lives_on() {
                unread.intersect(&overwritten(scop, write, &writes))
            } else {
                unread
            };
            let live = domain.subtract(&needless).coalesce();
            let is_alone = scop.stmts[write.stmt].writes().len() == 1 && !scop.arrays[array].lives_on();
            if live.is_empty() {
                dead.push(write);
            } else if is_alone
                && live.disjunct_count() == 1
                && !live.affine_hull().to_set().is_equal(&domain.affine_hull().to_set())
            {
                // Only the first or last iteration matters.
                scop.stmts[write.stmt].domain = live;
            }
        }
        drop_writes(scop, &dead);
    }
    drop_unused_scalars(scop);
}
