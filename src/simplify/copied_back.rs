//! A stencil fills `v` from `u`, and `v` is copied back to `u`. In Fortran the two loops get their bounds from
//! different places, and each array has lower bounds of its own. The model then has cases that no program
//! means: the grid moves in each step, or is copied only in part.

use crate::isl::{Aff, Dim, Linear, Set};
use crate::model::{Access, Scop, Stmt};

/// For each such pair of statements, the parameters without those cases, if it has any.
pub fn usual_parameters(scop: &Scop) -> Vec<Set> {
    let mut usual = Vec::new();
    for copy in scop.stmts.iter().filter(|stmt| stmt.body.len() == 2) {
        let sweeps = scop.stmts.iter().filter(|own| own.common_depth(copy) > 0 && own.depth() == copy.depth());
        usual.extend(sweeps.filter_map(|sweep| of_pair(scop, sweep, copy)));
    }
    usual
}

fn of_pair(scop: &Scop, sweep: &Stmt, copy: &Stmt) -> Option<Set> {
    let (from, to) = (accesses(copy, false).next()?, accesses(copy, true).next()?);
    let filled = accesses(sweep, true).find(|write| write.array == from.array && from.array != to.array)?;
    // A second read tells a stencil from a shift.
    let neighbour = accesses(sweep, false).filter(|read| read.array == to.array).nth(1)?;
    let (there, back) = (moves(neighbour, filled)?, moves(from, to)?);
    let rank = Some(there.len()).filter(|&rank| rank > 0 && rank == back.len())?;
    let valid = scop.valid_context();
    let runs = sweep.domain.params().intersect(&valid);
    let mut usual = runs.clone();
    for (there, back) in there.iter().zip(&back) {
        let drift: Vec<i64> = there.iter().zip(back).map(|(there, back)| there + back).collect();
        if is_one_less_another(&drift) {
            usual = usual.intersect(&where_zero(scop, &drift));
        }
    }
    let cells = |access: &Access, of: &Stmt| access.relation(&of.domain.intersect_params(&usual), rank).range();
    let whole = usual.subtract(&cells(filled, sweep).subtract(&cells(from, copy)).params()).coalesce();
    let usual = whole.gist(&valid);
    (!whole.is_empty() && !runs.is_subset(&whole) && usual.disjunct_count() == 1).then_some(usual)
}

fn accesses(stmt: &Stmt, are_writes: bool) -> impl Iterator<Item = &Access> {
    stmt.accesses().filter(move |&(id, _)| stmt.body[id].is_write() == are_writes).map(|(_, access)| access)
}

/// For each axis, the factors of the parameters in the distance between two accesses that go in step.
fn moves(from: &Access, to: &Access) -> Option<Vec<Vec<i64>>> {
    let (from, to) = (from.subscripts.as_ref()?, to.subscripts.as_ref()?);
    let distances = from.iter().zip(to).map(|(from, to)| to.sub(from).linear());
    let fixed = distances.map(|distance| distance.filter(Linear::is_fixed));
    fixed.map(|distance| Some(distance?.params)).collect::<Option<_>>().filter(|_| from.len() == to.len())
}

fn is_one_less_another(factors: &[i64]) -> bool {
    let used: Vec<i64> = factors.iter().copied().filter(|&factor| factor != 0).collect();
    used == [1, -1] || used == [-1, 1]
}

fn where_zero(scop: &Scop, factors: &[i64]) -> Set {
    let add = |sum: Aff, (param, &factor): (usize, &i64)| sum.add_coefficient(Dim::Param, param, factor.into());
    let sum = factors.iter().enumerate().fold(Aff::zero(&scop.space(0)), add);
    sum.zero_set().params()
}
