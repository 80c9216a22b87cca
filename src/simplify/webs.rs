//! Finds a better home for a web: the scalars that are one variable of the source.
//!
//! An accumulator moves into the cell that it ends in. Any other web becomes a buffer with a
//! cell for each iteration of the loops in which it is private.

use super::{dead, inner_scalars};
use crate::deps::{self, Flow};
use crate::isl::{Aff, Dim, MultiAff, PwAff};
use crate::model::{Access, AccessRef, Array, ArrayId, ArrayKind, Poly, Scop};

/// The scalars that are copies of `seed`; if `through_work`, also those that update one another.
/// Those that are `apart` stay alone.
fn web(scop: &Scop, seed: ArrayId, through_work: bool, apart: &[ArrayId]) -> Vec<ArrayId> {
    let scalars: Vec<ArrayId> = inner_scalars(scop).into_iter().filter(|array| !apart.contains(array)).collect();
    let mut links: Vec<[ArrayId; 2]> = Vec::new();
    for stmt in &scop.stmts {
        let own = || stmt.accesses().filter(|(_, access)| scalars.contains(&access.array));
        for (write, target) in own().filter(|&(id, _)| stmt.body[id].is_write()) {
            let (value, slice) = (stmt.body[write].inputs[0], stmt.slice([write]));
            let is_linked = |&(id, other): &(_, &Access)| {
                let updates = through_work
                    && slice.contains(&id)
                    && matches!(scop.arrays[other.array].kind, ArrayKind::Scalar { phi: true, .. });
                stmt.body[id].ty == stmt.body[write].ty
                    && if stmt.body[id].is_write() { stmt.body[id].inputs[0] == value } else { id == value || updates }
            };
            links.extend(own().filter(is_linked).map(|(_, other)| [target.array, other.array]));
        }
    }
    let mut members = vec![seed];
    while let Some(link) = links.iter().find(|link| members.contains(&link[0]) != members.contains(&link[1])) {
        members.push(link[usize::from(members.contains(&link[0]))]);
    }
    members.sort();
    members
}

struct Web {
    accesses: Vec<AccessRef>,
    flows: Vec<Flow>,
    /// The members that are read before the region writes them.
    preset: Vec<ArrayId>,
}

impl Web {
    fn of(scop: &Scop, members: &[ArrayId]) -> Web {
        let reads = |array| deps::reads_and_writes(scop, array).0;
        let flows: Vec<Flow> = members.iter().flat_map(|&array| deps::sources(scop, &reads(array))).collect();
        let is_preset = |&array: &ArrayId| {
            reads(array)
                .into_iter()
                .any(|read| !scop.stmts[read.stmt].domain.is_subset(&deps::reached(scop, &flows, read)))
        };
        Web {
            accesses: members.iter().flat_map(|&array| scop.accesses_to(array)).collect(),
            preset: members.iter().copied().filter(is_preset).collect(),
            flows,
        }
    }

    /// How many loops hold all of it, and carry none of its values.
    fn private_depth(&self, scop: &Scop) -> usize {
        let first = &scop.stmts[self.accesses[0].stmt];
        let common = self.accesses.iter().map(|at| scop.stmts[at.stmt].common_depth(first)).min().unwrap_or(0);
        if self.preset.is_empty() { private_depth(scop, &self.flows, common) } else { 0 }
    }

    /// The model with all of the web in one cell, whose subscripts use the first `depth` counters.
    fn moved(&self, scop: &Scop, cell: &Access, depth: usize) -> Scop {
        let mut moved = scop.clone();
        for at in &self.accesses {
            let outer = MultiAff::prefix(&scop.stmts[at.stmt].domain.space(), &scop.space(depth));
            let subscripts =
                cell.subscripts.as_ref().map(|all| all.iter().map(|subscript| subscript.pullback(&outer)).collect());
            moved.stmts[at.stmt].body[at.node]
                .access_mut()
                .into_iter()
                .for_each(|access| *access = Access { subscripts: subscripts.clone(), ..cell.clone() });
        }
        moved
    }

    /// The writes to the array, less those of the web that copy a cell onto itself.
    fn real_writes(&self, moved: &Scop, array: ArrayId) -> Vec<AccessRef> {
        let mut real: Vec<AccessRef> = Vec::new();
        for write in deps::reads_and_writes(moved, array).1 {
            let value = AccessRef { node: moved.node(write).inputs[0], ..write };
            let is_copy = self.accesses.contains(&write)
                && moved.node(value).is_read()
                && moved.access(value).is_exact()
                && moved.access(value).has_cells_of(moved.access(write))
                && real.last().is_none_or(|&last| last < value);
            real.extend((!is_copy).then_some(write));
        }
        real
    }

    /// Whether every read of the array still sees its value once the web has moved there. As in
    /// register allocation, that is so if no other value is written while one is live.
    fn fits(&self, moved: &Scop, array: ArrayId) -> bool {
        let (own, stores): (Vec<_>, Vec<_>) =
            self.real_writes(moved, array).into_iter().partition(|write| self.accesses.contains(write));
        let is_twin =
            |a: AccessRef, b: AccessRef| a.stmt == b.stmt && moved.node(a).inputs[0] == moved.node(b).inputs[0];
        let is_stored_anyway = |write| {
            stores.iter().any(|&store| {
                is_twin(write, store)
                    && moved.access(store).is_exact()
                    && moved.access(store).has_cells_of(moved.access(write))
            })
        };
        let is_hidden = |&write: &AccessRef| {
            is_stored_anyway(write)
                || moved.stmts[write.stmt].domain.is_subset(&dead::overwritten(moved, write, &stores))
        };
        let spares = |new: &Flow, old: &Flow| {
            let clobbers = deps::in_order(moved, old.from, new.from, &old.pairs.then(&new.pairs.reverse()));
            clobbers.is_empty()
                || is_twin(old.from, new.from) && clobbers.is_subset(&moved.stmts[old.from.stmt].domain.identity())
        };
        let is_right = |new: &Flow| {
            if !self.accesses.contains(&new.to) {
                return !own.contains(&new.from) || is_stored_anyway(new.from);
            }
            let mut olds = self.flows.iter().filter(|old| old.to == new.to);
            olds.clone().any(|old| is_twin(old.from, new.from) && new.pairs.is_subset(&old.pairs))
                || new.pairs.range().is_subset(&deps::reached(moved, &self.flows, new.to))
                    && olds.all(|old| spares(new, old))
        };
        let (reads, writes) = (deps::reads_and_writes(moved, array).0, [&own[..], &stores].concat());
        (!moved.arrays[array].lives_on() || own.iter().all(is_hidden))
            && deps::reaching(moved, &reads, &writes, &writes).iter().all(is_right)
    }
}

/// How many of the first `most` loops carry none of the flows.
pub fn private_depth(scop: &Scop, flows: &[Flow], most: usize) -> usize {
    let carries = |flow: &Flow, level: usize| {
        let [from, to] = [flow.from, flow.to].map(|at| &scop.stmts[at.stmt].counters[level]);
        !flow.pairs.at_distance(from, to, Some(1), None).is_empty()
    };
    (0..most).find(|&level| flows.iter().any(|flow| carries(flow, level))).unwrap_or(most)
}

/// The stores that take a value of the web, or one computed from it.
fn final_stores(scop: &Scop, members: &[ArrayId]) -> Vec<AccessRef> {
    let takes = |&(at, store): &(AccessRef, &Access)| {
        let (stmt, node) = (&scop.stmts[at.stmt], scop.node(at));
        let slice = stmt.slice([at.node]);
        let is_fed = |(id, access): (_, &Access)| {
            members.contains(&access.array) && (slice.contains(&id) || stmt.body[id].inputs == node.inputs)
        };
        node.is_write()
            && store.is_exact()
            && scop.arrays[store.array].is_memory()
            && node.ty == scop.arrays[members[0]].element
            && stmt.accesses().any(is_fed)
    };
    scop.accesses().filter(takes).map(|(at, _)| at).collect()
}

/// Returns the arrays that have taken a web in.
pub fn map_onto_arrays(scop: &mut Scop, apart: &[ArrayId]) -> Vec<ArrayId> {
    let (mut targets, mut tried) = (Vec::new(), Vec::new());
    for (seed, through_work) in inner_scalars(scop).into_iter().flat_map(|seed| [(seed, true), (seed, false)]) {
        let members = web(scop, seed, through_work, apart);
        if scop.accesses_to(seed).is_empty() || tried.contains(&members) {
            continue;
        }
        let (stores, web) = (final_stores(scop, &members), Web::of(scop, &members));
        let private = web.private_depth(scop);
        let into_store = |&store: &AccessRef| {
            let (stmt, access) = (&scop.stmts[store.stmt], scop.access(store));
            let depth = private.min(stmt.common_depth(&scop.stmts[web.accesses[0].stmt]));
            let outer = |subscript: &PwAff| {
                let only =
                    subscript.single().filter(|only| !only.involves_dims(Dim::In, depth, stmt.depth() - depth))?;
                let space = scop.space(depth);
                let padded: Vec<Aff> = (0..stmt.depth())
                    .map(|dim| if dim < depth { Aff::var(&space, dim) } else { Aff::zero(&space) })
                    .collect();
                Some(only.pullback(&MultiAff::from_functions(&space, &stmt.domain.space(), &padded)).to_pw())
            };
            let subscripts =
                access.subscripts.iter().flatten().map(outer).collect::<Option<Vec<_>>>().filter(|_| depth > 0)?;
            let is_plain = scop
                .accesses_to(access.array)
                .into_iter()
                .all(|at| scop.access(at).subscripts.is_some() && scop.access(at).cells == 1);
            (is_plain && deps::has_exact_flow(scop, access.array)).then(|| {
                (web.moved(scop, &Access { subscripts: Some(subscripts), ..access.clone() }, depth), access.array)
            })
        };
        // A web that no loop keeps private is best as one scalar, which a reduction can then update.
        let as_one = (private == 0 && members.len() > 1 && web.preset.len() <= 1)
            .then(|| *web.preset.first().unwrap_or(&members[0]));
        let mut homes = stores
            .iter()
            .take(3)
            .filter_map(into_store)
            .chain(as_one.map(|one| (web.moved(scop, &Access::scalar(one), 0), one)));
        if let Some((moved, array)) = homes.find(|(moved, array)| web.fits(moved, *array)) {
            *scop = moved;
            dead::drop_idle_writes(scop);
            targets.extend((!targets.contains(&array)).then_some(array));
        }
        tried.push(members);
    }
    targets
}

pub fn new_buffer(scop: &mut Scop, like: ArrayId, rank: usize) -> ArrayId {
    let Array { name, element, .. } = &scop.arrays[like];
    let kind = ArrayKind::Buffer { folded: vec![None; rank] };
    scop.arrays.push(Array {
        name: format!("{name}_buffer"),
        kind,
        element: *element,
        strides: vec![Poly::constant(0); rank],
    });
    ArrayId(scop.arrays.len() - 1)
}

pub fn expand(scop: &mut Scop, apart: &[ArrayId]) {
    let mut has_merged = false;
    for seed in inner_scalars(scop) {
        let mut choices = vec![web(scop, seed, true, apart), web(scop, seed, false, apart), vec![seed]];
        choices.dedup();
        for members in choices {
            if scop.accesses_to(seed).is_empty() {
                break;
            }
            let web = Web::of(scop, &members);
            let depth = web.private_depth(scop);
            if depth == 0 {
                continue;
            }
            let mut grown = scop.clone();
            let buffer = new_buffer(&mut grown, seed, depth);
            let subscripts = (0..depth).map(|dim| Aff::var(&scop.space(depth), dim).to_pw()).collect();
            let moved = web.moved(&grown, &Access { subscripts: Some(subscripts), ..Access::scalar(buffer) }, depth);
            if members.len() == 1 || web.fits(&moved, buffer) {
                (*scop, has_merged) = (moved, has_merged || members.len() > 1);
            }
        }
    }
    if has_merged {
        dead::drop_idle_writes(scop);
    }
}
