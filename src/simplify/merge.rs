//! Joins statements that only a check on errors kept apart, so that values pass between them
//! directly instead of through scalars.

use crate::model::{ArrayKind, NodeId, Scop, Stmt};

pub fn merge_blocks(scop: &mut Scop) {
    let mut merged: Vec<Stmt> = Vec::new();
    for stmt in std::mem::take(&mut scop.stmts) {
        let is_beside = |other: &Stmt| {
            let shares_loops = other.depth() == stmt.depth() && other.common_depth(&stmt) == stmt.depth();
            shares_loops && !other.has_control_flow() && !stmt.has_control_flow() && other.domain.is_equal(&stmt.domain)
        };
        let feeds = |other: &Stmt| {
            let is_scalar = |array: crate::model::ArrayId| matches!(scop.arrays[array].kind, ArrayKind::Scalar { .. });
            let mut reads = stmt.accesses().filter(|&(id, read)| stmt.body[id].is_read() && is_scalar(read.array));
            reads.any(|(_, read)| {
                other.accesses().any(|(id, write)| other.body[id].is_write() && write.array == read.array)
            })
        };
        let run = merged.len() - merged.iter().rev().take_while(|other| is_beside(other)).count();
        let first = (run..merged.len()).find(|&index| feeds(&merged[index])).unwrap_or(merged.len());
        let joined = merged.split_off(first).into_iter().chain([stmt]).reduce(|all, next| append(scop, all, next));
        merged.extend(joined);
    }
    scop.stmts = merged;
}

fn append(scop: &Scop, mut all: Stmt, next: Stmt) -> Stmt {
    let mut places: Vec<NodeId> = Vec::new();
    for mut node in next.body {
        node.inputs.iter_mut().for_each(|input| *input = places[input.0]);
        let scalar = node
            .access()
            .map(|read| read.array)
            .filter(|&array| node.is_read() && matches!(scop.arrays[array].kind, ArrayKind::Scalar { .. }));
        let write =
            all.body.iter().rfind(|write| write.is_write() && write.access().map(|access| access.array) == scalar);
        places.push(write.map_or(NodeId(all.body.len()), |write| write.inputs[0]));
        all.body.push(node);
    }
    all.prune(&[]);
    all
}
