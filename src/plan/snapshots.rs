//! Copies of a pivot row, which all other rows read while they and it are updated:
//!
//! ```text
//! for k, i, j: d[i][j] = min(d[i][j], d[i][k] + d[k][j])
//! ```
//!
//! Step `k + 1` overwrites row `k`, so it must wait for all of step `k`. That tie goes if the rows read
//! a copy: those up to `k` one from before its own update, and the others one from after it.
//! `propose::pivot` then takes each row through a block of steps.

use super::{strides, tuning};
use crate::isl::{Aff, Dim, PwAff, Set};
use crate::model::{Access, AccessRef, Array, ArrayId, ArrayKind, Node, NodeId, Op, Poly, Scop, Stmt, StmtId};

/// The coordinates of such a statement.
pub const STEP: usize = 0;
pub const ROW: usize = 1;
const COLUMN: usize = 2;

pub fn copy_pivot_rows(scop: &mut Scop) {
    // Backwards, since the copies move the statements after them.
    for stmt in (0..scop.stmts.len()).rev().map(StmtId) {
        if let Some(node) = pivot_read(scop, stmt) {
            copy_row(scop, AccessRef { stmt, node });
        }
    }
}

pub fn reads_a_copy(scop: &Scop, stmt: &Stmt) -> bool {
    let is_copy = |access: &Access| {
        matches!(scop.arrays[access.array].kind, ArrayKind::Buffer { .. })
            && matches!(access.subscripts.as_deref(), Some([side, _, _]) if side.is_plainly_equal(&side_of(stmt)))
    };
    stmt.depth() == 3 && stmt.accesses().any(|(_, access)| is_copy(access))
}

fn coordinate(stmt: &Stmt, dim: usize) -> Aff {
    Aff::var(&stmt.domain.space(), dim)
}

fn has_subscripts(stmt: &Stmt, access: &Access, dims: [usize; 2]) -> bool {
    let is_coordinate = |(own, dim): (&PwAff, usize)| own.is_plainly_equal(&coordinate(stmt, dim).to_pw());
    access.subscripts.as_ref().is_some_and(|all| all.len() == 2 && all.iter().zip(dims).all(is_coordinate))
}

/// The read of the pivot row, if that alone ties the rows of a nest to one another.
fn pivot_read(scop: &Scop, id: StmtId) -> Option<NodeId> {
    let stmt = &scop.stmts[id];
    if stmt.depth() != 3 || stmt.has_inner_loop() {
        return None;
    }
    let is_written = |access: &Access| strides::written(stmt).any(|write| write.array == access.array);
    let keeps_to_its_row = |access: &Access| [COLUMN, STEP].iter().any(|&dim| has_subscripts(stmt, access, [ROW, dim]));
    let others: Vec<_> =
        stmt.accesses().filter(|(_, access)| is_written(access) && !keeps_to_its_row(access)).collect();
    let &[(node, read)] = &others[..] else { return None };
    let is_pivot = stmt.body[node].is_read()
        && read.is_exact()
        && scop.arrays[read.array].is_memory()
        && has_subscripts(stmt, read, [STEP, COLUMN]);
    // The copies are proved equal by the last write that may have hit their cell.
    let is_plain = |at: &AccessRef| {
        let (own, access) = (scop.node(*at), scop.access(*at));
        let is_elsewhere = scop.stmts[at.stmt].common_depth(stmt) == 0 && !scop.stmts[at.stmt].has_inner_loop();
        let is_in_place =
            own.is_read() || is_elsewhere || (at.stmt == id && has_subscripts(stmt, access, [ROW, COLUMN]));
        is_in_place && access.subscripts.is_some() && access.cells == 1 && own.ty == stmt.body[node].ty
    };
    (is_pivot && scop.accesses_to(read.array).iter().all(is_plain) && sweeps_past_each_pivot(stmt)).then_some(node)
}

/// Whether its loops run upward through a box, in which each pivot is one of the rows.
fn sweeps_past_each_pivot(stmt: &Stmt) -> bool {
    let runs_upward = |(dim, counter): (usize, &Aff)| {
        let is_unit = |(own, &slope): (usize, &i64)| slope == i64::from(own == dim);
        counter.linear().is_some_and(|counter| counter.dims.iter().enumerate().all(is_unit))
    };
    let steps_and_columns = |instances: &Set| instances.project_out(Dim::Out, ROW, 1);
    stmt.counters.iter().enumerate().all(runs_upward)
        && stmt.domain.disjunct_count() == 1
        && strides::slanted_bounds(&stmt.domain).is_empty()
        && steps_and_columns(&stmt.domain).is_subset(&steps_and_columns(&stmt.domain.intersect(&at_pivot(stmt))))
}

fn at_pivot(stmt: &Stmt) -> Set {
    coordinate(stmt, ROW).sub(&coordinate(stmt, STEP)).zero_set()
}

/// Which copy an instance reads: 0 up to the pivot, and 1 past it.
fn side_of(stmt: &Stmt) -> PwAff {
    let past = coordinate(stmt, ROW).sub(&coordinate(stmt, STEP)).plus(-1).nonneg_set();
    let constant = |value| PwAff::constant(&stmt.domain.space(), value);
    constant(0).subtract_domain(&past).union_add(&constant(1).intersect_domain(&past))
}

fn copy_row(scop: &mut Scop, read: AccessRef) {
    let (stmt, source) = (scop.stmts[read.stmt].clone(), scop.access(read).clone());
    let buffer = ArrayId(scop.arrays.len());
    scop.arrays.push(Array {
        name: format!("{}_pivots{}", scop.arrays[source.array].name, buffer.0),
        kind: ArrayKind::Buffer { folded: vec![None; 3], period: None },
        element: scop.node(read).ty,
        strides: vec![Poly::constant(0); 3],
    });
    // Only the copies of one block of steps are needed at a time.
    let (step, block) = (coordinate(&stmt, STEP), tuning::PIVOT_BLOCK_STEPS);
    let in_block = step.sub(&step.floor_div(block).scale(block.into())).to_pw();
    let cell = |side: PwAff| Access {
        subscripts: Some(vec![side, in_block.clone(), coordinate(&stmt, COLUMN).to_pw()]),
        ..Access::scalar(buffer)
    };
    // A copy computes nothing, so its nodes stand in the name of a write.
    let like =
        stmt.body.iter().find(|node| node.is_write() && node.access().is_some_and(|own| own.array == source.array));
    let like = like.expect("the array is written");
    let copy = |side: i128, name: &str, instances: Set| Stmt {
        spared_divisions: 0,
        name: format!("{}_{name}", stmt.name),
        domain: stmt.domain.intersect(&instances),
        body: vec![
            Node { op: Op::Read(source.clone()), inputs: Vec::new(), ..like.clone() },
            Node {
                op: Op::Write(cell(PwAff::constant(&stmt.domain.space(), side))),
                inputs: vec![NodeId(0)],
                ..like.clone()
            },
        ],
        ..stmt.clone()
    };
    let (before, after) = (copy(0, "before", stmt.counters[ROW].zero_set()), copy(1, "after", at_pivot(&stmt)));
    scop.stmts[read.stmt].body[read.node].op = Op::Read(cell(side_of(&stmt)));
    scop.stmts.insert(read.stmt.0 + 1, after);
    scop.stmts.insert(read.stmt.0, before);
}
