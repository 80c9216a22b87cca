//! Tells whether a web can share the cells of an array. As in register allocation, it can if no
//! other value is written to a cell while one is live there.

use super::Web;
use crate::deps::{self, Flow};
use crate::isl::Set;
use crate::model::{AccessRef, ArrayId, Scop};
use crate::simplify::dead;

/// Whether every read of `array` still sees its value in `moved`, where the web has moved into it,
/// and the array ends with the values that it had.
pub fn fits(web: &Web, moved: &Scop, array: ArrayId) -> bool {
    let cells = cells_of(web, moved);
    let is_near = |&at: &AccessRef| web.accesses.contains(&at) || !moved.relation(at).range().is_disjoint(&cells);
    let (web_writes, stores) =
        real_writes(web, moved, array).into_iter().filter(is_near).partition(|write| web.accesses.contains(write));
    let sharing = Sharing { web, moved, web_writes, stores };
    if moved.arrays[array].lives_on() && !sharing.web_writes.iter().all(|&write| sharing.leaves_no_trace(write)) {
        return false;
    }
    let (reads, _) = deps::reads_and_writes(moved, array);
    let writes = [&sharing.web_writes[..], &sharing.stores].concat();
    // One read at a time: dataflow is dear, and most homes that do not fit fail early.
    let mut flows = reads.into_iter().filter(is_near).flat_map(|read| deps::reaching(moved, &[read], &writes, &writes));
    flows.all(|flow| sharing.brings_the_right_value(&flow))
}

/// A convex set that holds all the cells that the web has moved to. Accesses to others do not matter.
fn cells_of(web: &Web, moved: &Scop) -> Set {
    let cells = web.accesses.iter().map(|&at| moved.relation(at).range());
    cells.reduce(|all, more| all.union(&more)).expect("a web has accesses").simple_hull().to_set()
}

/// The writes to the array, less those of the web that copy a cell onto itself.
fn real_writes(web: &Web, moved: &Scop, array: ArrayId) -> Vec<AccessRef> {
    let (_, writes) = deps::reads_and_writes(moved, array);
    let mut real: Vec<AccessRef> = Vec::new();
    for write in writes {
        let value = AccessRef { node: moved.node(write).inputs[0], ..write };
        let is_own_cell = moved.node(value).is_read() && touches_exactly(moved, value, write);
        let is_written_in_between = real.last().is_some_and(|&last| last >= value);
        if !web.accesses.contains(&write) || !is_own_cell || is_written_in_between {
            real.push(write);
        }
    }
    real
}

/// Whether `at` is certain to touch the one cell that `other` of the same statement does.
fn touches_exactly(scop: &Scop, at: AccessRef, other: AccessRef) -> bool {
    scop.access(at).is_exact() && scop.access(at).has_cells_of(scop.access(other))
}

/// An array that holds a web beside its own values.
struct Sharing<'a> {
    web: &'a Web,
    moved: &'a Scop,
    web_writes: Vec<AccessRef>,
    /// The writes that the array had before.
    stores: Vec<AccessRef>,
}

impl Sharing<'_> {
    /// Whether two writes store one node of one statement.
    fn write_the_same(&self, one: AccessRef, other: AccessRef) -> bool {
        one.stmt == other.stmt && self.moved.node(one).inputs[0] == self.moved.node(other).inputs[0]
    }

    /// Whether the source stores that value in that cell too.
    fn is_stored_anyway(&self, write: AccessRef) -> bool {
        self.stores.iter().any(|&store| self.write_the_same(write, store) && touches_exactly(self.moved, store, write))
    }

    /// Whether a write of the web makes no difference to the array after the region.
    fn leaves_no_trace(&self, write: AccessRef) -> bool {
        let domain = &self.moved.stmts[write.stmt].domain;
        self.is_stored_anyway(write) || domain.is_subset(&dead::overwritten(self.moved, write, &self.stores))
    }

    /// Whether the read at the end of a flow of the new model sees what it saw before.
    fn brings_the_right_value(&self, new: &Flow) -> bool {
        if !self.web.accesses.contains(&new.to) {
            return !self.web_writes.contains(&new.from) || self.is_stored_anyway(new.from);
        }
        let olds: Vec<&Flow> = self.web.flows.iter().filter(|old| old.to == new.to).collect();
        if olds.iter().any(|old| self.write_the_same(old.from, new.from) && new.pairs.is_subset(&old.pairs)) {
            return true;
        }
        // The old write may be a copy that has become idle, which leaves an earlier write in sight.
        let had_a_writer = new.pairs.range().is_subset(&deps::reached(self.moved, &self.web.flows, new.to));
        had_a_writer && olds.iter().all(|old| !self.clobbers(new, old))
    }

    /// Whether the write of `new` puts another value into the cell after the write of `old` to the same read.
    fn clobbers(&self, new: &Flow, old: &Flow) -> bool {
        // { instance of the old write -> later instance of the new one }
        let later = deps::in_order(self.moved, old.from, new.from, &old.pairs.then(&new.pairs.reverse()));
        if later.is_empty() {
            return false;
        }
        !(self.write_the_same(old.from, new.from)
            && later.is_subset(&self.moved.stmts[old.from.stmt].domain.identity()))
    }
}
