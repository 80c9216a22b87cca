//! Removes writes that nothing needs.

use super::inner_scalars;
use crate::deps::{self, Flow};
use crate::isl::Set;
use crate::model::{AccessRef, ArrayId, Node, NodeId, Op, Scop, Stmt};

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
            let needed = needed_arrays(stmt, &unused);
            unused.retain(|array| !needed.contains(array));
        }
        if unused.len() == before {
            break;
        }
    }
    let dead: Vec<AccessRef> = unused.into_iter().flat_map(|array| scop.accesses_to(array)).collect();
    drop_writes(scop, &dead);
}

/// The arrays that a statement touches for its branches, and for its writes to all but the `unused`.
fn needed_arrays(stmt: &Stmt, unused: &[ArrayId]) -> Vec<ArrayId> {
    let matters = |node: &Node| match &node.op {
        Op::Write(access) => !unused.contains(&access.array),
        Op::Branch(_) => true,
        _ => false,
    };
    let needed = stmt.slice(stmt.nodes().filter(|(_, node)| matters(node)).map(|(id, _)| id));
    needed.into_iter().filter_map(|id| stmt.body[id].access()).map(|access| access.array).collect()
}

/// Writes that change nothing, as one statement alone shows.
pub fn drop_idle_writes(scop: &mut Scop) {
    loop {
        let idle = scop.accesses().map(|(at, _)| at).find(|&at| is_idle_write(scop, at));
        let Some(idle) = idle else { break };
        drop_writes(scop, &[idle]);
    }
}

fn is_idle_write(scop: &Scop, at: AccessRef) -> bool {
    let (stmt, access) = (&scop.stmts[at.stmt], scop.access(at));
    if !scop.node(at).is_write() || !access.is_exact() {
        return false;
    }
    // Where dataflow is not exact, the check of the result can only see that all writes have stayed.
    (stores_what_it_read(stmt, at.node) || is_overwritten_unread(stmt, at.node))
        && deps::has_exact_flow(scop, access.array)
}

/// `x = a[i]; a[i] = x`, with no write to `a` in between.
fn stores_what_it_read(stmt: &Stmt, write: NodeId) -> bool {
    let value = stmt.body[write].inputs[0];
    stmt.body[value].is_read()
        && is_to_cell_of(stmt, value, write)
        && accesses_between(stmt, value, write).all(Node::is_read)
}

/// `a[i] = x; a[i] = y`, with no read of `a` in between.
fn is_overwritten_unread(stmt: &Stmt, write: NodeId) -> bool {
    let mut later_writes = stmt.writes().into_iter().filter(|&later| later > write);
    later_writes
        .any(|later| is_to_cell_of(stmt, later, write) && accesses_between(stmt, write, later).all(Node::is_write))
}

fn is_to_cell_of(stmt: &Stmt, id: NodeId, write: NodeId) -> bool {
    let accesses = stmt.body[id].access().zip(stmt.body[write].access());
    accesses.is_some_and(|(own, written)| own.is_exact() && own.has_cells_of(written))
}

/// The accesses between two to one array that are to that array too.
fn accesses_between(stmt: &Stmt, first: NodeId, last: NodeId) -> impl Iterator<Item = &Node> {
    let array = stmt.body[first].access().map(|access| access.array);
    let between = stmt.accesses().filter(move |&(id, access)| first < id && id < last && Some(access.array) == array);
    between.map(|(id, _)| &stmt.body[id])
}

/// The instances of a write that are overwritten for certain later on.
pub fn overwritten(scop: &Scop, write: AccessRef, by: &[AccessRef]) -> Set {
    let mut instances = Set::empty(&scop.stmts[write.stmt].domain.space());
    for &other in by.iter().filter(|&&other| scop.access(other).is_exact()) {
        let same_cell = scop.relation(write).then(&scop.relation(other).reverse());
        instances = instances.union(&deps::in_order(scop, write, other, &same_cell).domain());
    }
    instances
}

/// Writes whose values nothing sees. It looks at scalars, and at the `targets` that scalars have been moved into.
pub fn drop_dead_writes(scop: &mut Scop, targets: &[ArrayId]) {
    drop_idle_writes(scop);
    for array in [targets, &inner_scalars(scop)].concat() {
        drop_dead_writes_to(scop, array);
    }
    drop_unused_scalars(scop);
}

fn drop_dead_writes_to(scop: &mut Scop, array: ArrayId) {
    let (reads, writes) = deps::reads_and_writes(scop, array);
    if scop.arrays[array].lives_on() && is_only_updated(scop, &writes) {
        return;
    }
    let flows = deps::sources(scop, &reads);
    let mut dead = Vec::new();
    for &write in &writes {
        let Some(live) = live_instances(scop, write, &writes, &flows) else { continue };
        let stmt = &scop.stmts[write.stmt];
        let is_its_only_effect = stmt.writes().len() == 1 && !scop.arrays[array].lives_on();
        if live.is_empty() {
            dead.push(write);
        } else if is_its_only_effect && is_flatter(&live, &stmt.domain) {
            scop.stmts[write.stmt].domain = live;
        }
    }
    drop_writes(scop, &dead);
}

/// Whether all that overwrites one of the writes reads its cell first, as a sum does. That takes no dataflow.
fn is_only_updated(scop: &Scop, writes: &[AccessRef]) -> bool {
    let is_update = |write: &AccessRef| {
        let stmt = &scop.stmts[write.stmt];
        let is_old_value = |&id: &NodeId| stmt.body[id].is_read() && is_to_cell_of(stmt, id, write.node);
        let old_value = stmt.slice([write.node]).into_iter().rfind(is_old_value);
        old_value.is_some_and(|read| accesses_between(stmt, read, write.node).all(Node::is_read))
    };
    let blind: Vec<AccessRef> = writes.iter().copied().filter(|write| !is_update(write)).collect();
    writes.iter().all(|&write| overwritten(scop, write, &blind).is_empty())
}

/// The instances of a write whose value is read, or is left after the region; `None` if all may be read.
fn live_instances(scop: &Scop, write: AccessRef, writes: &[AccessRef], flows: &[Flow]) -> Option<Set> {
    let (domain, access) = (&scop.stmts[write.stmt].domain, scop.access(write));
    if !access.is_exact() {
        return None;
    }
    let mut needless = domain.clone();
    for flow in flows.iter().filter(|flow| flow.from == write) {
        needless = needless.subtract(&flow.pairs.domain());
    }
    if needless.is_empty() {
        return None;
    }
    if scop.arrays[access.array].lives_on() {
        needless = needless.intersect(&overwritten(scop, write, writes));
    }
    Some(domain.subtract(&needless).coalesce())
}

/// Whether a part of a domain is convex and has fewer dimensions, as the first or last iteration has.
fn is_flatter(part: &Set, domain: &Set) -> bool {
    part.disjunct_count() == 1 && !part.affine_hull().to_set().is_equal(&domain.affine_hull().to_set())
}
