//! Takes subscripts as coordinates. Counters start at 0 and go up, so that `for (j = i; ...)`
//! makes `a[j]` depend on two of them; afterwards it depends on one, as it does in the source.

use crate::isl::{Aff, Dim, MultiAff};
use crate::model::{Scop, Stmt};

/// The linear subscripts in memory, and whether each is of a write.
fn subscripts(scop: &Scop, stmt: &Stmt) -> Vec<(Aff, Vec<i64>, bool)> {
    let in_memory = stmt.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory());
    let all = in_memory.flat_map(|(id, access)| {
        access.subscripts.iter().flatten().map(move |subscript| (subscript, stmt.body[id].is_write()))
    });
    all.filter_map(|(subscript, is_write)| Some((subscript.single()?, subscript.linear()?.dims, is_write))).collect()
}

/// Whether a counter has an upper bound that no other counter moves.
fn is_window(stmt: &Stmt, dim: usize) -> bool {
    let mut bounds = stmt.domain.simple_hull().inequalities().into_iter().filter_map(|bound| bound.linear());
    bounds.any(|bound| bound.dims[dim] < 0 && bound.dims.iter().filter(|&&slope| slope != 0).count() == 1)
}

pub fn rebase(scop: &mut Scop) {
    for id in scop.stmt_ids() {
        for dim in 0..scop.stmts[id].depth() {
            let (stmt, all) = (&scop.stmts[id], subscripts(scop, &scop.stmts[id]));
            // How many coefficients are left if `new` becomes the coordinate.
            let clutter = |new: &[i64]| {
                let rewritten =
                    |old: &[i64]| (0..dim).filter(|&outer| old[outer] != old[dim] * new[dim] * new[outer]).count();
                all.iter().map(|(_, old, _)| rewritten(old)).sum::<usize>()
            };
            let candidates = all
                .iter()
                .filter(|(_, dims, _)| dims[dim].abs() == 1 && dims[dim + 1..].iter().all(|&inner| inner == 0));
            let outer_terms = |dims: &[i64]| dims[..dim].iter().filter(|&&outer| outer != 0).count();
            let Some((new, dims, is_write)) =
                candidates.min_by_key(|(_, dims, is_write)| (clutter(dims), !is_write, outer_terms(dims)))
            else {
                continue;
            };
            let unchanged: Vec<i64> = (0..=dim).map(|other| i64::from(other == dim)).collect();
            if (clutter(dims), !is_write && outer_terms(dims) > 0) > (clutter(&unchanged), false) {
                continue;
            }
            // new = sign * old + rest. A sum keeps its direction.
            let space = stmt.domain.space();
            let (own, sign) = (Aff::var(&space, dim), i128::from(dims[dim]));
            let rest = new.sub(&own.scale(sign));
            let mut written =
                stmt.writes().into_iter().filter_map(|write| stmt.body[write].access()?.subscripts.clone());
            let is_sum = written.all(|cell| cell.iter().all(|subscript| !subscript.involves_dims(Dim::In, dim, 1)));
            if is_sum && outer_terms(dims) > 0 && is_window(stmt, dim) {
                continue;
            }
            let old = if is_sum { own.sub(&rest.scale(sign)) } else { own.sub(&rest).scale(sign) };
            let old = MultiAff::prefix(&space, &space).set_at(dim, &old);
            scop.stmts[id].change_coordinates(&old);
        }
    }
}
