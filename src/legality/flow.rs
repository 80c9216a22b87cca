//! Which write put the value into a cell, in the order of the source.

use super::Context;
use crate::isl::{Aff, Dim, Map, Set, UnionMap, last_sources};
use crate::model::{Access, AccessRef, ArrayId, NodeId, Op, Scop, Stmt};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub struct Source {
    /// `None` for what the cell held before the region.
    pub write: Option<AccessRef>,
    /// `{ sink -> instance of the write }`, or `{ sink -> cell }` without one.
    pub instances: Map,
}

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

pub fn writes_to(scop: &Scop, array: ArrayId) -> Vec<AccessRef> {
    scop.accesses_to(array).into_iter().filter(|&at| scop.node(at).is_write()).collect()
}

impl<'a> Flows<'a> {
    pub fn new(scop: &'a Scop, context: &'a Context) -> Self {
        Flows { scop, context, domains: vec![OnceCell::new(); scop.stmts.len()], known: RefCell::default() }
    }

    /// Whether an instance touches one known cell, at most once.
    fn is_sharp(&self, at: AccessRef) -> bool {
        let (stmt, Access { subscripts, cells, .. }) = (&self.scop.stmts[at.stmt], self.scop.access(at));
        subscripts.is_some() && *cells == 1 && !(guard(stmt, at.node).is_some() && stmt.has_inner_loop())
    }

    /// Whether each cell has one known last writer at any time.
    pub fn can_trace_array(&self, array: ArrayId) -> bool {
        writes_to(self.scop, array).into_iter().all(|at| self.is_sharp(at) && self.scop.access(at).certain)
    }

    pub fn can_trace(&self, at: AccessRef) -> bool {
        self.scop.node(at).is_read() && self.is_sharp(at) && self.can_trace_array(self.scop.access(at).array)
    }

    fn relation(&self, at: AccessRef) -> Map {
        let lighten = || self.scop.stmts[at.stmt].domain.gist_params(&self.context.0).coalesce();
        let access = self.scop.access(at);
        access.relation(self.domains[at.stmt.0].get_or_init(lighten), self.scop.arrays[access.array].rank())
    }

    pub fn written_cells(&self, array: ArrayId) -> Set {
        let none = Set::empty(&self.scop.space(self.scop.arrays[array].rank()));
        writes_to(self.scop, array).into_iter().fold(none, |all, at| all.union(&self.relation(at).range())).coalesce()
    }

    /// What the instances of a read see.
    pub fn sources(&self, read: AccessRef) -> Rc<[Source]> {
        let trace =
            || self.trace(self.scop.access(read).array, &self.relation(read), &self.scop.time(read).to_map()).into();
        self.known.borrow_mut().entry(read).or_insert_with(trace).clone()
    }

    /// What these cells hold after the region.
    pub fn last_values(&self, array: ArrayId, cells: &Set) -> Vec<Source> {
        let end = self.scop.stmts.iter().map(|stmt| stmt.positions[0] + 1).max().unwrap_or(0);
        let time = vec![Aff::zero(&cells.space()).plus(end as i64); 2 * self.scop.depth() + 3];
        self.trace(array, &cells.identity(), &super::pairs::tuple(cells, &time).to_map())
    }

    fn trace(&self, array: ArrayId, sink: &Map, sink_time: &Map) -> Vec<Source> {
        let writes = writes_to(self.scop, array);
        let none = UnionMap::empty(&self.scop.context.space());
        let (mut written, mut times) = (none.clone(), sink_time.named(Dim::In, "sink").to_union());
        for (index, &write) in writes.iter().enumerate() {
            written = written.add_map(&self.relation(write).named(Dim::In, &index.to_string()));
            times = times.add_map(&self.scop.time(write).to_map().named(Dim::In, &index.to_string()));
        }
        let (mut found, mut unwritten) = (Vec::new(), sink.clone());
        for flow in last_sources(&sink.named(Dim::In, "sink").to_union(), &written, &none, &none, &times).maps() {
            let index: usize = flow.space().name(Dim::In).parse().expect("writes are named by their index");
            let instances = flow.unnamed(Dim::In).unnamed(Dim::Out).reverse().coalesce();
            unwritten = unwritten.subtract_domain(&instances.domain());
            found.push(Source { write: Some(writes[index]), instances });
        }
        found.push(Source { write: None, instances: unwritten });
        found.retain(|source| !source.instances.is_empty());
        found.sort_by_key(|source| source.write);
        found
    }
}
