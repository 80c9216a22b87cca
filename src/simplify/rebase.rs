//! Takes subscripts as coordinates. Counters start at 0 and go up, so that `for (j = i; ...)`
//! makes `a[j]` depend on two of them; afterwards it depends on one, as it does in the source.

use crate::isl::{Aff, Dim, MultiAff};
use crate::model::{ArrayId, ArrayKind, NodeId, Scop, Stmt, gcd};
use std::collections::BTreeSet;

/// A linear subscript of an access to the program's memory.
struct Subscript {
    access: NodeId,
    function: Aff,
    /// By coordinate.
    slopes: Vec<i64>,
    is_written: bool,
}

impl Subscript {
    /// Whether it is `dim`, or its negative, plus a function of the outer coordinates.
    fn can_replace(&self, dim: usize) -> bool {
        self.slopes[dim].unsigned_abs() == 1 && self.slopes[dim + 1..].iter().all(|&slope| slope == 0)
    }

    /// How many of the coordinates outside `dim` it depends on.
    fn outer_terms(&self, dim: usize) -> usize {
        self.slopes[..dim].iter().filter(|&&slope| slope != 0).count()
    }
}

pub fn rebase(scop: &mut Scop) {
    for id in scop.stmt_ids() {
        for dim in 0..scop.stmts[id].depth() {
            if let Some(old) = better_coordinates(scop, &scop.stmts[id], dim) {
                scop.stmts[id].change_coordinates(&old);
            }
        }
        if let Some(old) = gathering_coordinates(scop, &scop.stmts[id]) {
            scop.stmts[id].change_coordinates(&old);
        }
    }
    for array in scop
        .array_ids()
        .filter(|&array| matches!(scop.arrays[array].kind, ArrayKind::Buffer { .. }))
        .collect::<Vec<_>>()
    {
        turn_buffer(scop, array);
    }
}

/// A buffer is indexed by counters. Where a loop runs down, this makes it go the way of the arrays beside it.
fn turn_buffer(scop: &mut Scop, buffer: ArrayId) {
    let accesses = scop.accesses_to(buffer);
    let Some(&deepest) = accesses.iter().max_by_key(|at| scop.stmts[at.stmt].depth()) else { return };
    let subscripts = scop.access(deepest).subscripts.clone().unwrap_or_default();
    for (dim, subscript) in subscripts.iter().enumerate() {
        let innermost_slope = subscript.linear().and_then(|own| own.dims.into_iter().rfind(|&slope| slope != 0));
        if innermost_slope != Some(-1) {
            continue;
        }
        for &at in &accesses {
            let own = super::access_mut(scop, at).subscripts.as_mut().expect("the cells of a buffer are known");
            own[dim] = own[dim].neg();
        }
    }
}

/// The present coordinates in terms of new ones, in which a subscript has taken the place of `dim`.
fn better_coordinates(scop: &Scop, stmt: &Stmt, dim: usize) -> Option<MultiAff> {
    let subscripts = linear_subscripts(scop, stmt);
    let best = best_coordinate(&subscripts, dim)?;
    let is_sum = writes_ignore(stmt, dim);
    // In `y[i] += w[k] * x[i + k]`, `k` stays: with `i + k` in its place, its bounds would move with `i`.
    if is_sum && best.outer_terms(dim) > 0 && is_window(stmt, dim) {
        return None;
    }
    // Nor does the counter of a few fields, as in `f[3 * i + c] = 0`.
    if best.outer_terms(dim) > 0 && stmt.is_short(dim) {
        return None;
    }
    // best = sign * own + rest
    let space = stmt.domain.space();
    let own = Aff::var(&space, dim);
    let sign = i128::from(best.slopes[dim]);
    let rest = best.function.sub(&own.scale(sign));
    // A sum keeps its direction, so it takes `sign * best` as its coordinate.
    let old = if is_sum { own.sub(&rest.scale(sign)) } else { own.sub(&rest).scale(sign) };
    Some(MultiAff::prefix(&space, &space).set_at(dim, &old))
}

/// For `out[y + dy][x + dx] += in[y][x] * w[dy][dx]`, which by now counts the cells of `out`, and sums over
/// `y` and `x`. With `-dy` and `-dx` in their places it is a padded window, whose terms come in the same order.
/// In one dimension, neither operand need be the short one.
fn gathering_coordinates(scop: &Scop, stmt: &Stmt) -> Option<MultiAff> {
    let subscripts = linear_subscripts(scop, stmt);
    let result_beside = |sum: usize| {
        subscripts.iter().find_map(|Subscript { slopes, .. }| {
            let moved: Vec<usize> = (0..slopes.len()).filter(|&dim| slopes[dim] != 0).collect();
            let &[outer, inner] = &moved[..] else { return None };
            let is_offset = outer == sum && slopes[outer].abs() == 1 && slopes[inner] == -slopes[outer];
            (is_offset && !writes_ignore(stmt, inner)).then_some(inner)
        })
    };
    let sums = (0..stmt.depth()).filter(|&dim| writes_ignore(stmt, dim));
    let pairs: Vec<(usize, usize)> = sums.filter_map(|sum| Some((sum, result_beside(sum)?))).collect();
    let space = stmt.domain.space();
    let with_offset = |old: MultiAff, &(sum, result): &(usize, usize)| {
        old.set_at(sum, &Aff::var(&space, sum).add(&Aff::var(&space, result)))
    };
    (pairs.len() >= 2).then(|| pairs.iter().fold(MultiAff::prefix(&space, &space), with_offset))
}

fn linear_subscripts(scop: &Scop, stmt: &Stmt) -> Vec<Subscript> {
    let mut found = Vec::new();
    for (id, access) in stmt.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory()) {
        for function in access.subscripts.iter().flatten().filter_map(|subscript| subscript.single()) {
            let function = in_whole_steps(function);
            if let Some(linear) = function.linear() {
                found.push(Subscript {
                    access: id,
                    function,
                    slopes: linear.dims,
                    is_written: stmt.body[id].is_write(),
                });
            }
        }
    }
    found
}

/// `2 * i + 1` names a field of the element `i`, so that is what counts.
fn in_whole_steps(function: Aff) -> Aff {
    let Some(linear) = function.linear() else { return function };
    let step = linear.dims.iter().chain(&linear.params).fold(0, |step, &slope| gcd(step, slope.into())) as i64;
    // isl keeps the floor of a constant fraction, which is then not linear.
    if step > 1 { function.plus(-linear.constant.rem_euclid(step)).floor_div(step) } else { function }
}

/// The subscript that makes all of them simplest if it replaces `dim`; `None` if `dim` is better.
fn best_coordinate(subscripts: &[Subscript], dim: usize) -> Option<&Subscript> {
    let candidates = subscripts.iter().filter(|subscript| subscript.can_replace(dim));
    let best =
        candidates.min_by_key(|own| (ties_after(subscripts, dim, own), !own.is_written, own.outer_terms(dim)))?;
    let before = Ties::of(subscripts, dim, |old, outer| old.slopes[outer] != 0);
    let after = ties_after(subscripts, dim, best);
    // Where nothing is gained, only a write is reason enough to slant the loop.
    let wins_a_tie = best.is_written || best.outer_terms(dim) == 0;
    (after < before || (after == before && wins_a_tie)).then_some(best)
}

/// How much the accesses depend on the coordinates outside one. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ties {
    /// Pairs of an access and a coordinate that moves it. Along any other, its cell can be used again.
    moves: usize,
    terms: usize,
}

impl Ties {
    fn of(subscripts: &[Subscript], dim: usize, has_term: impl Fn(&Subscript, usize) -> bool) -> Ties {
        let mut terms = Vec::new();
        for subscript in subscripts {
            terms.extend((0..dim).filter(|&outer| has_term(subscript, outer)).map(|outer| (subscript.access, outer)));
        }
        Ties { moves: terms.iter().collect::<BTreeSet<_>>().len(), terms: terms.len() }
    }
}

/// Once `new` replaces `dim`.
fn ties_after(subscripts: &[Subscript], dim: usize, new: &Subscript) -> Ties {
    Ties::of(subscripts, dim, |old, outer| {
        // old = multiple * new + the terms that are counted
        let multiple = i128::from(old.slopes[dim]) * i128::from(new.slopes[dim]);
        i128::from(old.slopes[outer]) != multiple * i128::from(new.slopes[outer])
    })
}

/// Whether the cells that a statement writes are the same for all values of `dim`.
fn writes_ignore(stmt: &Stmt, dim: usize) -> bool {
    let writes = stmt.accesses().filter(|&(id, _)| stmt.body[id].is_write());
    let mut subscripts = writes.flat_map(|(_, write)| write.subscripts.iter().flatten());
    subscripts.all(|subscript| !subscript.involves_dims(Dim::In, dim, 1))
}

/// Whether a counter has an upper bound that no other counter moves.
fn is_window(stmt: &Stmt, dim: usize) -> bool {
    let mut bounds = stmt.domain.simple_hull().inequalities().into_iter().filter_map(|bound| bound.linear());
    bounds.any(|bound| bound.dims[dim] < 0 && bound.dims.iter().filter(|&&slope| slope != 0).count() == 1)
}
