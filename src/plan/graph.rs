//! Parts of statements, and the pairs of their instances whose order no outer loop has settled.

use super::storage;
use crate::deps::{self, least_distance};
use crate::isl::{Aff, Map, Set};
use crate::model::{AccessRef, ArrayId, ArrayKind, NodeId, Part, PartId, Reducer, Scop, Stmt, StmtId, Tree, Ty};
use crate::transform::{Axis, LoopAt, Site, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Order,
    /// Updates of one reduction: any order will do, but not both at once.
    Reduction,
    /// It goes through a buffer that is too large to keep, so its ends share the loops over this
    /// many of their first coordinates.
    Tie(usize),
}

#[derive(Clone)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub pairs: Map,
    pub kind: Kind,
    /// The first of a pair writes, so the second may wait for its value.
    pub from_write: bool,
}

/// All its parts lie in the same loops, whose rows they hold.
#[derive(Clone)]
pub struct Graph {
    pub parts: Vec<Part>,
    /// For each part, the coordinates that its rows and its domain leave open.
    pub free: Vec<Vec<usize>>,
    /// For each part, what its rows and the equalities of its domain fix.
    fixed: Vec<Span>,
    pub edges: Vec<Edge>,
}

impl Edge {
    pub fn orders(&self) -> bool {
        self.kind != Kind::Reduction
    }

    pub fn least(&self, rows: &[Aff]) -> Option<i64> {
        least_distance(&self.pairs, &rows[self.from], &rows[self.to])
    }

    /// The pairs whose distance along the rows is within the limits.
    pub fn within(&self, rows: &[Aff], least: Option<i64>, most: Option<i64>) -> Map {
        self.pairs.at_distance(&rows[self.from], &rows[self.to], least, most)
    }

    pub fn goes_back(&self, rows: &[Aff]) -> bool {
        !self.within(rows, None, Some(-1)).is_empty()
    }

    pub fn is_level(&self, rows: &[Aff]) -> bool {
        self.within(rows, Some(1), None).is_empty() && !self.goes_back(rows)
    }
}

/// The updates of a cell that may run in any order with others of the same kind.
struct Reductions(Vec<(AccessRef, (Reducer, Ty))>);

impl Reductions {
    fn of(scop: &Scop) -> Reductions {
        let mut found = Vec::new();
        for stmt in scop.stmt_ids() {
            for (read, write, reducer) in scop.stmts[stmt].reductions() {
                let kind = (reducer, scop.stmts[stmt].body[write].ty);
                found.extend([read, write].map(|node| (AccessRef { stmt, node }, kind)));
            }
        }
        Reductions(found)
    }

    fn kind(&self, at: AccessRef) -> Option<(Reducer, Ty)> {
        self.0.iter().find(|(own, _)| *own == at).map(|(_, kind)| *kind)
    }

    fn commute(&self, first: AccessRef, second: AccessRef) -> bool {
        self.kind(first).is_some() && self.kind(first) == self.kind(second)
    }
}

/// The accesses to an array, less those for which another of the same statement stands: a write
/// stands for all others to the same cells.
fn telling_accesses(scop: &Scop, array: ArrayId, reductions: &Reductions) -> Vec<AccessRef> {
    let all = scop.accesses_to(array);
    let stands_for = |other: AccessRef, at: AccessRef| {
        other.stmt == at.stmt
            && (scop.node(other).is_write(), other) > (scop.node(at).is_write(), at)
            && scop.access(other).has_cells_of(scop.access(at))
            && scop.access(other).only.is_none()
            && reductions.kind(other) == reductions.kind(at)
    };
    all.iter().copied().filter(|&at| !all.iter().any(|&other| stands_for(other, at))).collect()
}

/// Adds the pairs that meet at a cell of one array, by the level of the source that orders them.
fn add_edges(edges: &mut Vec<Edge>, scop: &Scop, array: ArrayId, plain: Kind, reductions: &Reductions) {
    let accesses = telling_accesses(scop, array, reductions);
    if !accesses.iter().any(|&at| scop.node(at).is_write()) {
        return;
    }
    let relations: Vec<Map> = accesses.iter().map(|&at| scop.relation(at)).collect();
    for (&from, first) in accesses.iter().zip(&relations) {
        for (&to, second) in accesses.iter().zip(&relations) {
            let may_precede = from.stmt < to.stmt || scop.stmts[from.stmt].common_depth(&scop.stmts[to.stmt]) > 0;
            if !may_precede || (scop.node(from).is_read() && scop.node(to).is_read()) {
                continue;
            }
            let kind = if reductions.commute(from, to) { Kind::Reduction } else { plain };
            // An instance runs as a whole, so the order of its nodes does not count.
            let [source, sink] = [from, to].map(|at| AccessRef { node: NodeId(0), ..at });
            let is_promised = |depth| scop.is_promised_apart(from, to, depth);
            for pairs in deps::in_order_but_at(scop, source, sink, &first.then(&second.reverse()), is_promised) {
                let from_write = scop.node(from).is_write();
                add_once(edges, Edge { from: from.stmt.0, to: to.stmt.0, pairs, kind, from_write });
            }
        }
    }
}

fn add_once(edges: &mut Vec<Edge>, new: Edge) {
    let mut alike = edges.iter_mut().filter(|edge| (edge.from, edge.to, edge.kind) == (new.from, new.to, new.kind));
    match alike.find(|edge| edge.pairs.is_plainly_equal(&new.pairs)) {
        Some(known) => known.from_write |= new.from_write,
        None => edges.push(new),
    }
}

/// Whether it is a buffer with more dimensions than a matrix, and than any array of the program.
fn is_oversized(scop: &Scop, array: ArrayId) -> bool {
    let largest = scop.arrays.iter().filter(|array| array.is_memory()).map(|array| array.rank()).max().unwrap_or(0);
    let growing = || (0..scop.arrays[array].rank()).filter(|&dim| storage::follows_a_loop(scop, array, dim)).count();
    matches!(scop.arrays[array].kind, ArrayKind::Buffer { .. })
        && scop.arrays[array].rank() > largest.max(2)
        && growing() > 1
}

/// Such a statement runs in one iteration, but goes with the loops that fill the buffer.
pub fn is_copy_out_of_buffer(scop: &Scop, stmt: &Stmt) -> bool {
    let [read, _] = &stmt.body[..] else { return false };
    let Some(array) = read.access().map(|access| &scop.arrays[access.array]) else { return false };
    matches!(array.kind, ArrayKind::Buffer { .. }) && array.rank() == stmt.depth()
}

fn fixed_by(mut span: Span, rows: &[Aff]) -> Span {
    for row in rows.iter().filter_map(Aff::linear) {
        span.add(&row.dims);
    }
    span
}

fn fixed_by_domain_and_rows(part: &Part) -> Span {
    let equalities = fixed_by(Span::default(), &part.domain.affine_hull().inequalities());
    fixed_by(equalities, &part.rows)
}

impl Graph {
    /// All pairs that touch one cell, one of them writing, in the order of the source.
    pub fn of(scop: &Scop) -> Graph {
        Graph::with_ties(scop, &[])
    }

    /// The users of each given buffer are to share so many loops, so that it folds into those.
    pub fn with_ties(scop: &Scop, ties: &[(ArrayId, usize)]) -> Graph {
        let (reductions, mut edges) = (Reductions::of(scop), Vec::new());
        for array in scop.array_ids().filter(|&array| scop.arrays[array].is_ordered()) {
            let plain = match ties.iter().find(|(buffer, _)| *buffer == array) {
                _ if is_oversized(scop, array) => Kind::Tie(scop.arrays[array].rank()),
                Some(&(_, loops)) => Kind::Tie(loops),
                None => Kind::Order,
            };
            add_edges(&mut edges, scop, array, plain, &reductions);
        }
        let parts: Vec<Part> = scop.stmt_ids().map(|stmt| Part::whole(scop, stmt)).collect();
        let fixed = parts.iter().map(|part| match is_copy_out_of_buffer(scop, &scop.stmts[part.stmt]) {
            true => Span::default(),
            false => fixed_by_domain_and_rows(part),
        });
        Graph::new(fixed.collect(), parts, edges)
    }

    fn new(fixed: Vec<Span>, parts: Vec<Part>, edges: Vec<Edge>) -> Graph {
        let open =
            |(part, fixed): (&Part, &Span)| (0..part.domain.rank()).filter(|&dim| !fixed.determines(dim)).collect();
        Graph { free: parts.iter().zip(&fixed).map(open).collect(), parts, fixed, edges }
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.parts.len()
    }

    pub fn stmt(&self, part: usize) -> StmtId {
        self.parts[part].stmt
    }

    /// How many loops lie around it.
    pub fn depth(&self) -> usize {
        self.parts[0].rows.len()
    }

    pub fn ids(&self, members: &[usize]) -> Vec<PartId> {
        members.iter().map(|&part| self.parts[part].id()).collect()
    }

    pub fn site(&self) -> Site {
        Site { depth: self.depth(), parts: self.parts.iter().map(Part::id).collect() }
    }

    /// A next loop around all its parts.
    pub fn axis(&self, rows: &[Aff]) -> Axis {
        Axis { depth: self.depth(), rows: self.parts.iter().map(Part::id).zip(rows.iter().cloned()).collect() }
    }

    /// Where that loop is, once it has been made.
    pub fn next_loop(&self) -> LoopAt {
        LoopAt { part: self.parts[0].id(), depth: self.depth() }
    }

    pub fn ordering_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.orders())
    }

    /// Whether a path leads from one part to another. A tie counts both ways while its loops are open.
    fn reachability(&self) -> Vec<Vec<bool>> {
        let mut reaches = vec![vec![false; self.parts.len()]; self.parts.len()];
        for edge in self.ordering_edges() {
            reaches[edge.from][edge.to] = true;
            if let Kind::Tie(rank) = edge.kind {
                let is_open = |part: usize| self.free[part].first().is_some_and(|&dim| dim < rank);
                reaches[edge.to][edge.from] |= is_open(edge.from) && is_open(edge.to);
            }
        }
        for middle in self.indices() {
            let onward = reaches[middle].clone();
            for row in reaches.iter_mut().filter(|row| row[middle]) {
                row.iter_mut().zip(&onward).for_each(|(own, more)| *own |= more);
            }
        }
        reaches
    }

    /// The strongly connected components, in an order that keeps to the source where it can. Parts without
    /// a loop stay together, so that they keep no two loops apart.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let reaches = self.reachability();
        let mut left: Vec<usize> = self.indices().collect();
        let mut components: Vec<Vec<usize>> = Vec::new();
        loop {
            let is_ready = |&&part: &&usize| left.iter().all(|&other| !reaches[other][part] || reaches[part][other]);
            let is_leaf = |&&part: &&usize| self.free[part].is_empty();
            let follows_a_leaf = components.last().is_some_and(|last| is_leaf(&&last[0]));
            let next_leaf = left.iter().filter(|_| follows_a_leaf).filter(is_leaf).find(is_ready);
            let Some(&next) = next_leaf.or_else(|| left.iter().find(is_ready)) else { return components };
            let (component, rest) = left.iter().partition(|&&other| other == next || reaches[other][next]);
            components.push(component);
            left = rest;
        }
    }

    /// The parts that wait for their own results, at once or through others.
    pub fn parts_on_chains(&self) -> Vec<usize> {
        let own_sources = self.ordering_edges().filter(|edge| edge.from == edge.to && edge.from_write);
        let on_long_cycles = self.components().into_iter().filter(|members| members.len() > 1).flatten();
        own_sources.map(|edge| edge.from).chain(on_long_cycles).collect()
    }

    pub fn subgraph(&self, members: &[usize]) -> Graph {
        let index = |part| members.iter().position(|&member| member == part);
        let renumbered = |edge: &Edge| Some(Edge { from: index(edge.from)?, to: index(edge.to)?, ..edge.clone() });
        Graph {
            parts: members.iter().map(|&part| self.parts[part].clone()).collect(),
            free: members.iter().map(|&part| self.free[part].clone()).collect(),
            fixed: members.iter().map(|&part| self.fixed[part].clone()).collect(),
            edges: self.edges.iter().filter_map(renumbered).collect(),
        }
    }

    /// What is left inside a loop over these rows.
    pub fn inside(&self, rows: &[Aff]) -> Graph {
        let parts = self.parts.iter().zip(rows).map(|(part, row)| part.with_row(row));
        let fixed = self.fixed.iter().zip(rows).map(|(fixed, row)| fixed_by(fixed.clone(), std::slice::from_ref(row)));
        let edges = self.edges.iter().map(|edge| Edge { pairs: edge.within(rows, Some(0), Some(0)), ..*edge });
        Graph::new(fixed.collect(), parts.collect(), edges.filter(|edge| !edge.pairs.is_empty()).collect())
    }

    /// Moves the instances of a part that lie in `chosen` to a new, last part with the number `piece`.
    pub fn split(&self, part: usize, chosen: &Set, piece: usize) -> Graph {
        let whole = &self.parts[part];
        let mut pieces: Vec<(usize, Part)> = self.parts.iter().cloned().enumerate().collect();
        pieces[part].1.domain = whole.domain.subtract(chosen).coalesce();
        pieces.push((part, Part { piece, domain: whole.domain.intersect(chosen).coalesce(), ..whole.clone() }));
        self.of_pieces(pieces)
    }

    /// The graph of the leaves of a tree, from left to right. `self` is that of the whole model.
    pub fn of_leaves(&self, tree: &Tree) -> Graph {
        let leaves = tree.parts().into_iter().map(|part| (part.stmt.0, Part { rows: Vec::new(), ..part.clone() }));
        self.of_pieces(leaves.collect())
    }

    /// Each piece comes with the index of the part that holds all its instances.
    fn of_pieces(&self, pieces: Vec<(usize, Part)>) -> Graph {
        let (wholes, parts): (Vec<usize>, Vec<Part>) = pieces.into_iter().unzip();
        let is_whole = |piece: usize| parts[piece].domain.is_plainly_equal(&self.parts[wholes[piece]].domain);
        let is_whole: Vec<bool> = (0..parts.len()).map(is_whole).collect();
        let pieces_of = |part: usize| (0..parts.len()).filter(|&piece| wholes[piece] == part).collect::<Vec<_>>();
        let mut edges = Vec::new();
        for edge in &self.edges {
            for from in pieces_of(edge.from) {
                for to in pieces_of(edge.to) {
                    let mut pairs = edge.pairs.clone();
                    if !(is_whole[from] && is_whole[to]) {
                        pairs = pairs.intersect_domain(&parts[from].domain).intersect_range(&parts[to].domain);
                        if pairs.is_empty() {
                            continue;
                        }
                    }
                    edges.push(Edge { from, to, pairs, ..*edge });
                }
            }
        }
        let fixed = (0..parts.len()).map(|piece| match is_whole[piece] {
            true => self.fixed[wholes[piece]].clone(),
            false => fixed_by_domain_and_rows(&parts[piece]),
        });
        Graph::new(fixed.collect(), parts, edges)
    }

    /// Whether a loop over these rows keeps all pairs in order.
    pub fn allows(&self, rows: &[Aff]) -> bool {
        self.ordering_edges().all(|edge| !edge.goes_back(rows))
    }

    /// Whether no pair lies in two iterations of a loop over these rows.
    pub fn is_parallel(&self, rows: &[Aff]) -> bool {
        self.edges.iter().all(|edge| edge.is_level(rows))
    }
}
