//! Takes a running total out of a statement that does much else, such as a stencil that sums its
//! residual. The total must take its terms in order, which would keep all the work scalar. The terms
//! go through a row of our own instead, and a statement of its own adds them up.

use super::webs::new_buffer;
use crate::isl::{Aff, Dim};
use crate::limits;
use crate::model::{Access, Node, NodeId, Op, Scop, Stmt, StmtId};

/// The update of a cell from its own value.
struct Total {
    write: NodeId,
    /// The nodes that depend on the old value, the write among them.
    chain: Vec<NodeId>,
    /// Their other inputs, less those that cost nothing to have again.
    terms: Vec<NodeId>,
}

pub fn set_apart(scop: &mut Scop) {
    for id in (0..scop.stmts.len()).rev().map(StmtId) {
        let stmt = &scop.stmts[id];
        if stmt.depth() >= 2
            && !stmt.has_control_flow()
            && let Some(total) = stmt.writes().into_iter().find_map(|write| total_of(scop, stmt, write))
        {
            split(scop, id, &total);
        }
    }
}

fn moves_with(access: &Access, first: usize, count: usize) -> bool {
    access.subscripts.iter().flatten().any(|subscript| subscript.involves_dims(Dim::In, first, count))
}

/// Whether the loops that keep a cell in place are all that the statement has, but for one over time steps.
/// Otherwise there are many totals, and lanes across those are better.
fn is_the_only_total(stmt: &Stmt, cell: &Access) -> bool {
    let is_rewritten_in_each_step = |write: &NodeId| {
        stmt.body[*write].access().is_some_and(|own| moves_with(own, stmt.depth() - 1, 1) && !moves_with(own, 0, 1))
    };
    !moves_with(cell, 1, stmt.depth() - 1)
        && (!moves_with(cell, 0, 1) || stmt.writes().iter().any(is_rewritten_in_each_step))
}

fn total_of(scop: &Scop, stmt: &Stmt, write: NodeId) -> Option<Total> {
    let cell = stmt.body[write].access()?;
    let has_free_order = stmt.reductions().iter().any(|&(_, own, _)| own == write);
    if !cell.is_exact() || !scop.arrays[cell.array].is_ordered() || has_free_order || !is_the_only_total(stmt, cell) {
        return None;
    }
    let same_array: Vec<NodeId> =
        stmt.accesses().filter(|(_, own)| own.array == cell.array).map(|(id, _)| id).collect();
    let &[read, last] = &same_array[..] else { return None };
    if last != write || !stmt.body[read].is_read() || !stmt.body[read].access()?.has_cells_of(cell) {
        return None;
    }
    let chain: Vec<NodeId> = stmt.nodes().map(|(id, _)| id).filter(|&id| stmt.slice([id]).contains(&read)).collect();
    let is_plain = |&id: &NodeId| id == read || id == write || stmt.body[id].operation().is_some();
    if !chain.contains(&write) || !chain.iter().all(is_plain) {
        return None;
    }
    let mut terms: Vec<NodeId> = chain.iter().flat_map(|&id| stmt.body[id].inputs.clone()).collect();
    terms.retain(|id| !chain.contains(id) && !matches!(stmt.body[*id].op, Op::Invariant(_)));
    terms.sort();
    terms.dedup();
    let other_work = stmt.body.iter().filter(|node| !matches!(node.op, Op::Invariant(_))).count() - chain.len();
    let fits_a_row = |&term: &NodeId| stmt.body[term].ty.is_number() && stmt.body[term].ty != crate::model::Ty::BOOL;
    let is_worth_it = !terms.is_empty() && other_work >= limits::NODES_FOR_A_TERM * terms.len();
    (is_worth_it && terms.iter().all(fits_a_row)).then_some(Total { write, chain, terms })
}

fn split(scop: &mut Scop, id: StmtId, total: &Total) {
    let whole = scop.stmts[id].clone();
    let (mut work, mut sum) = (whole.clone(), whole.clone());
    let place = Aff::var(&whole.domain.space(), whole.depth() - 1).to_pw();
    for &term in &total.terms {
        let row = new_buffer(scop, whole.body[total.write].access().expect("it writes").array, 1);
        scop.arrays[row].name += &term.0.to_string();
        scop.arrays[row].element = whole.body[term].ty;
        let cell = Access { subscripts: Some(vec![place.clone()]), ..Access::scalar(row) };
        work.body.push(Node { op: Op::Write(cell.clone()), inputs: vec![term], ..whole.body[term].clone() });
        sum.body[term] = Node { op: Op::Read(cell), inputs: Vec::new(), ..whole.body[term].clone() };
    }
    work.prune(&[total.write]);
    sum.keep(&sum.slice(total.chain.iter().copied()));
    sum.name += "_total";
    scop.stmts[id] = work;
    scop.stmts.insert(id.0 + 1, sum);
}
