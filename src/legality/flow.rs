//! Which write put the value into a cell, in the order of the source.
//!
//! The writes that come before a read are taken in rounds, nearest first: those of the same
//! iteration, then those of earlier iterations of the innermost loop, and so on outward. Most reads
//! are settled in the first rounds, and no set has more dimensions than two statements have.

use super::Context;
use super::pairs::{SourceOrder, tuple};
use crate::isl::{Map, Set};
use crate::model::{Access, AccessRef, ArrayId, NodeId, Op, Scop, Stmt};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

pub struct Source {
    /// `None` for what the cell held before the region.
    pub write: Option<AccessRef>,
    /// `{ sink -> instance of the write }`, or `{ sink -> cell }` without one.
    pub instances: Map,
}

/// Writes with `{ sink -> instance }`, by their [`SourceOrder::nearness`].
type Rounds = BTreeMap<(usize, usize), Vec<(AccessRef, Map)>>;

/// The dataflow of one model, worked out on demand.
pub struct Flows<'a> {
    scop: &'a Scop,
    context: &'a Context,
    domains: Vec<OnceCell<Set>>,
    known: RefCell<HashMap<AccessRef, Rc<[Source]>>>,
}

/// The label of the block that holds a node, unless the node runs once in every instance: before
/// the first label or after the last.
pub fn guard(stmt: &Stmt, node: NodeId) -> Option<NodeId> {
    let is_label = |&index: &usize| matches!(stmt.body[index].op, Op::Label);
    let label = (0..=node.0).rfind(is_label)?;
    (node.0 + 1..stmt.body.len()).any(|index| is_label(&index)).then_some(NodeId(label))
}

/// Whether a branch after a node leads to a label before it. If none does, the node runs at most once in an
/// instance, after all earlier nodes that run and before all later ones.
fn may_repeat(stmt: &Stmt, node: NodeId) -> bool {
    let leads_back = |op: &Op| matches!(op, Op::Branch(labels) if labels.iter().any(|&label| label < node));
    stmt.body[node.0..].iter().any(|later| leads_back(&later.op))
}

pub fn writes_to(scop: &Scop, array: ArrayId) -> Vec<AccessRef> {
    scop.accesses_to(array).into_iter().filter(|&at| scop.node(at).is_write()).collect()
}

impl<'a> Flows<'a> {
    pub fn new(scop: &'a Scop, context: &'a Context) -> Self {
        Flows { scop, context, domains: vec![OnceCell::new(); scop.stmts.len()], known: RefCell::default() }
    }

    /// Whether an instance touches one known cell, and writes it at most once. With only such writes, a
    /// read in a loop of its statement sees the same one each time.
    fn is_sharp(&self, at: AccessRef) -> bool {
        let (stmt, Access { subscripts, cells, .. }) = (&self.scop.stmts[at.stmt], self.scop.access(at));
        subscripts.is_some() && *cells == 1 && !(self.scop.node(at).is_write() && may_repeat(stmt, at.node))
    }

    /// Whether each cell has one known last writer at any time.
    pub fn can_trace_array(&self, array: ArrayId) -> bool {
        writes_to(self.scop, array).into_iter().all(|at| self.is_sharp(at) && self.scop.access(at).certain)
    }

    pub fn can_trace(&self, at: AccessRef) -> bool {
        self.scop.node(at).is_read() && self.is_sharp(at) && self.can_trace_array(self.scop.access(at).array)
    }

    /// Whether each instance of a read has one known write that is the last that *may* have hit its cell.
    pub fn can_trace_loosely(&self, at: AccessRef) -> bool {
        let writes = || writes_to(self.scop, self.scop.access(at).array);
        self.scop.node(at).is_read() && self.is_sharp(at) && writes().into_iter().all(|write| self.is_sharp(write))
    }

    fn relation(&self, at: AccessRef) -> Map {
        let lighten = || self.scop.stmts[at.stmt].domain.gist_params(&self.context.hull).coalesce();
        let access = self.scop.access(at);
        access.relation(self.domains[at.stmt.0].get_or_init(lighten), self.scop.arrays[access.array].rank())
    }

    pub fn written_cells(&self, array: ArrayId) -> Set {
        let none = Set::empty(&self.scop.space(self.scop.arrays[array].rank()));
        writes_to(self.scop, array).into_iter().fold(none, |all, at| all.union(&self.relation(at).range())).coalesce()
    }

    /// What the instances of a read see.
    pub fn sources(&self, read: AccessRef) -> Rc<[Source]> {
        let trace = || self.trace(read, &writes_to(self.scop, self.scop.access(read).array)).into();
        self.known.borrow_mut().entry(read).or_insert_with(trace).clone()
    }

    /// The last of these writes, taken to be to the array of the read.
    pub fn trace(&self, read: AccessRef, writes: &[AccessRef]) -> Vec<Source> {
        let (cells, mut rounds) = (self.relation(read), Rounds::new());
        for &write in writes {
            let order = SourceOrder::new(&self.scop.stmts[write.stmt], &self.scop.stmts[read.stmt]);
            let same_cell = self.relation(write).then(&cells.reverse()).wrap();
            for (depth, pairs) in order.forward(&same_cell, write, read) {
                let round = rounds.entry(order.nearness(&self.scop.stmts[write.stmt], depth)).or_default();
                round.push((write, pairs.to_pairs().reverse()));
            }
        }
        self.settle(&cells, rounds)
    }

    /// What these cells hold after the region.
    pub fn last_values(&self, array: ArrayId, cells: &Set) -> Vec<Source> {
        let mut rounds = Rounds::new();
        for write in writes_to(self.scop, array) {
            let round = rounds.entry((0, self.scop.stmts[write.stmt].positions[0])).or_default();
            round.push((write, self.relation(write).reverse()));
        }
        self.settle(&cells.identity(), rounds)
    }

    /// `cells` is `{ sink -> cell }`.
    fn settle(&self, cells: &Map, rounds: Rounds) -> Vec<Source> {
        let (mut open, mut found) = (cells.domain(), Vec::new());
        for round in rounds.into_values().rev() {
            let candidates = round.iter().map(|(write, instances)| (*write, instances.intersect_domain(&open)));
            let candidates = candidates.filter(|(_, instances)| !instances.is_empty());
            let last: Vec<_> = candidates.map(|(write, instances)| (write, self.last_of(write, &instances))).collect();
            for (write, instances) in &last {
                let others = last.iter().filter(|(other, _)| other != write);
                let hidden =
                    others.map(|(other, theirs)| self.sinks_where_earlier((*write, instances), (*other, theirs)));
                let visible = hidden.fold(instances.clone(), |rest, hidden| rest.subtract_domain(&hidden));
                found.extend(
                    (!visible.is_empty()).then(|| Source { write: Some(*write), instances: visible.coalesce() }),
                );
                open = open.subtract(&instances.domain());
            }
            if open.is_empty() {
                return found;
            }
        }
        found.push(Source { write: None, instances: cells.intersect_domain(&open) });
        found
    }

    /// Keeps, for each sink, the last of its instances of a write.
    fn last_of(&self, write: AccessRef, instances: &Map) -> Map {
        let stmt = &self.scop.stmts[write.stmt];
        let counters = tuple(&stmt.domain, &stmt.counters).to_map();
        if stmt.depth() == stmt.domain.rank() && counters.is_plainly_equal(&Map::identity(&counters.space())) {
            return instances.lexmax();
        }
        instances.then(&counters).lexmax().then(&counters.reverse()).intersect_range(&stmt.domain)
    }

    /// The sinks whose instance of one write runs before their instance of another.
    fn sinks_where_earlier(&self, (write, own): (AccessRef, &Map), (other, theirs): (AccessRef, &Map)) -> Set {
        let order = SourceOrder::new(&self.scop.stmts[write.stmt], &self.scop.stmts[other.stmt]);
        let all = Map::universe(&own.space().range().to(&theirs.space().range())).wrap();
        let sinks = |(_, before): (usize, Set)| own.then(&before.to_pairs()).intersect(theirs).domain();
        let none = Set::empty(&own.space().domain());
        order.forward(&all, write, other).into_iter().map(sinks).fold(none, |all, more| all.union(&more))
    }
}
