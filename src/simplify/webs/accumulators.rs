//! Moves a web into the cell that it ends in: `s = 0; for (...) s += x; y[i] = s` sums in `y[i]`.

use super::{Ties, Web, interference, members_of};
use crate::isl::{Aff, Dim, MultiAff, PwAff};
use crate::model::{Access, AccessRef, ArrayId, Scop, Stmt, gcd};
use crate::simplify::{dead, fields, inner_scalars};
use crate::{deps, limits};

/// A cell for all of a web. Its subscripts use the counters of the first `depth` loops.
struct Home {
    cell: Access,
    depth: usize,
}

/// Returns the arrays that have taken a web in.
pub fn map_onto_arrays(scop: &mut Scop, apart: &[ArrayId]) -> Vec<ArrayId> {
    let mut targets = Vec::new();
    let mut tried = Vec::new();
    for seed in inner_scalars(scop) {
        // A sum over several loops reaches its cell by way of its last value.
        let with_last_values = (Ties::CopiesAndUpdates, &[][..]);
        for (ties, left_out) in [with_last_values, (Ties::CopiesAndUpdates, apart), (Ties::Copies, apart)] {
            let has_moved = scop.accesses_to(seed).is_empty();
            if has_moved {
                break;
            }
            let members = members_of(scop, seed, ties, left_out);
            if tried.contains(&members) {
                continue;
            }
            if let Some(array) = move_to_first_home_that_fits(scop, &members, apart)
                && !targets.contains(&array)
            {
                targets.push(array);
            }
            tried.push(members);
        }
    }
    targets
}

/// Returns the array that has taken the web in.
fn move_to_first_home_that_fits(scop: &mut Scop, members: &[ArrayId], apart: &[ArrayId]) -> Option<ArrayId> {
    let web = Web::of(scop, members);
    for Home { cell, depth } in homes(scop, &web, members, apart) {
        let moved = web.moved(scop, &cell, depth);
        if interference::fits(&web, &moved, cell.array) {
            *scop = moved;
            dead::drop_idle_writes(scop);
            return Some(cell.array);
        }
    }
    None
}

/// The cells to try, best first.
fn homes(scop: &Scop, web: &Web, members: &[ArrayId], apart: &[ArrayId]) -> Vec<Home> {
    let private_depth = web.private_depth(scop);
    let stores: Vec<AccessRef> =
        scop.accesses().map(|(at, _)| at).filter(|&at| is_final_store(scop, at, members)).collect();
    let hopeful = stores.iter().filter(|&&store| !is_taken(scop, web, store, &stores) && !is_sparse(scop, web, store));
    let mut homes: Vec<Home> =
        hopeful.take(limits::HOMES).filter_map(|&store| home_at(scop, web, private_depth, store)).collect();
    // A web that no loop keeps private is best as one scalar, which a reduction can then update.
    let may_merge = members.len() > 1 && !members.iter().any(|member| apart.contains(member));
    if private_depth == 0 && may_merge && web.preset.len() <= 1 {
        let scalar = web.preset.first().unwrap_or(&members[0]);
        homes.push(Home { cell: Access::scalar(*scalar), depth: 0 });
    }
    homes
}

/// Whether an access stores a value of the web, or one computed from it, in the program's memory.
fn is_final_store(scop: &Scop, at: AccessRef, members: &[ArrayId]) -> bool {
    let (stmt, node, store) = (&scop.stmts[at.stmt], scop.node(at), scop.access(at));
    if !node.is_write() || !store.is_exact() || !scop.arrays[store.array].is_memory() {
        return false;
    }
    if node.ty != scop.arrays[members[0]].element {
        return false;
    }
    let operands = stmt.slice([at.node]);
    let mut of_the_web = stmt.accesses().filter(|(_, access)| members.contains(&access.array));
    of_the_web.any(|(id, _)| operands.contains(&id) || stmt.body[id].inputs == node.inputs)
}

/// Whether the old value of a store's cell is plainly needed to the end, as in `c = beta * c + sum`.
/// Dataflow would tell too, but at great cost.
fn is_taken(scop: &Scop, web: &Web, store: AccessRef, stores: &[AccessRef]) -> bool {
    let cell = scop.access(store);
    let updates_the_cell = |&other: &AccessRef| {
        let (stmt, own) = (&scop.stmts[other.stmt], scop.access(other));
        let mut reads = stmt.slice([other.node]).into_iter().filter(|&id| stmt.body[id].is_read());
        stmt.depth() == scop.stmts[store.stmt].depth()
            && own.has_cells_of(cell)
            && reads.any(|id| stmt.body[id].access().is_some_and(|read| read.has_cells_of(own)))
    };
    let is_beside_a_store = |at: &AccessRef| scop.node(*at).is_write() && stores.iter().any(|own| own.stmt == at.stmt);
    stores.iter().any(updates_the_cell) && !web.accesses.iter().any(is_beside_a_store)
}

/// Whether the web is a sum in a deep nest, and the store skips cells, as one to a field of complex
/// numbers does. In a buffer, the sums lie side by side.
fn is_sparse(scop: &Scop, web: &Web, store: AccessRef) -> bool {
    let last = scop.access(store).subscripts.iter().flatten().last().and_then(PwAff::linear);
    let skips = last.is_some_and(|last| last.dims.iter().fold(0, |step, &slope| gcd(step, slope.into())) > 1);
    skips && web.accesses.iter().any(|at| scop.stmts[at.stmt].depth() >= fields::LEAST_DEPTH)
}

/// The cell of a store, if only the loops in which the web is private choose it.
fn home_at(scop: &Scop, web: &Web, private_depth: usize, store: AccessRef) -> Option<Home> {
    let (stmt, access) = (&scop.stmts[store.stmt], scop.access(store));
    let depth = private_depth.min(stmt.common_depth(&scop.stmts[web.accesses[0].stmt]));
    if depth == 0 || !has_known_cells(scop, access.array) {
        return None;
    }
    let mut cell = access.clone();
    for subscript in cell.subscripts.iter_mut().flatten() {
        *subscript = in_outer_counters(scop, stmt, subscript, depth)?;
    }
    Some(Home { cell, depth })
}

/// Whether each access to an array is to one known cell, and each write is certain.
fn has_known_cells(scop: &Scop, array: ArrayId) -> bool {
    let mut accesses = scop.accesses_to(array).into_iter().map(|at| scop.access(at));
    accesses.all(|access| access.subscripts.is_some() && access.cells == 1) && deps::has_exact_flow(scop, array)
}

/// A subscript as a function of the first `depth` counters alone, if it is one.
fn in_outer_counters(scop: &Scop, stmt: &Stmt, subscript: &PwAff, depth: usize) -> Option<PwAff> {
    let subscript = subscript.single()?;
    if subscript.involves_dims(Dim::In, depth, stmt.depth() - depth) {
        return None;
    }
    // { [outer counters] -> [outer counters, 0, ..., 0] }
    let outer = scop.space(depth);
    let mut padded: Vec<Aff> = (0..depth).map(|dim| Aff::var(&outer, dim)).collect();
    padded.resize(stmt.depth(), Aff::zero(&outer));
    Some(subscript.pullback(&MultiAff::from_functions(&outer, &stmt.domain.space(), &padded)).to_pw())
}
