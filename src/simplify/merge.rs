//! Joins statements that only a check on errors kept apart, so that values pass between them
//! directly instead of through scalars.

use crate::model::{ArrayId, ArrayKind, Node, NodeId, Scop, Stmt};

pub fn merge_blocks(scop: &mut Scop) {
    let mut merged: Vec<Stmt> = Vec::new();
    for stmt in std::mem::take(&mut scop.stmts) {
        // Of the statements just before it that run when it does, it joins all from the first that feeds it.
        let neighbours = merged.iter().rev().take_while(|other| run_together(other, &stmt)).count();
        let first = (merged.len() - neighbours..merged.len()).find(|&index| feeds(scop, &merged[index], &stmt));
        let mut group = merged.split_off(first.unwrap_or(merged.len()));
        group.push(stmt);
        merged.extend(group.into_iter().reduce(|joined, next| append(scop, joined, next)));
    }
    scop.stmts = merged;
}

/// Whether two statements are straight-line code for the same iterations of the same loops.
fn run_together(one: &Stmt, other: &Stmt) -> bool {
    let share_all_loops = one.depth() == other.depth() && one.common_depth(other) == one.depth();
    share_all_loops && !one.has_control_flow() && !other.has_control_flow() && one.domain.is_equal(&other.domain)
}

/// Whether `earlier` writes a scalar that `later` reads.
fn feeds(scop: &Scop, earlier: &Stmt, later: &Stmt) -> bool {
    later.body.iter().filter_map(|node| scalar_read_by(scop, node)).any(|scalar| last_value(earlier, scalar).is_some())
}

fn scalar_read_by(scop: &Scop, node: &Node) -> Option<ArrayId> {
    let array = node.access()?.array;
    (node.is_read() && matches!(scop.arrays[array].kind, ArrayKind::Scalar { .. })).then_some(array)
}

/// The node that a statement writes to a scalar last.
fn last_value(stmt: &Stmt, scalar: ArrayId) -> Option<NodeId> {
    let mut writes = stmt.body.iter().filter(|node| node.is_write());
    let last = writes.rfind(|write| write.access().is_some_and(|access| access.array == scalar))?;
    Some(last.inputs[0])
}

/// `first` and then `next`, in which a scalar that has been written is no longer read.
fn append(scop: &Scop, mut first: Stmt, next: Stmt) -> Stmt {
    // By node of `next`: the node of `first` that has its value.
    let mut places: Vec<NodeId> = Vec::new();
    for mut node in next.body {
        for input in &mut node.inputs {
            *input = places[input.0];
        }
        let known = scalar_read_by(scop, &node).and_then(|scalar| last_value(&first, scalar));
        places.push(known.unwrap_or(NodeId(first.body.len())));
        first.body.push(node);
    }
    first.spared_divisions += next.spared_divisions;
    first.prune(&[]);
    first
}
