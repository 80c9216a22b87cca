//! Parts of statements, and the pairs of their instances whose order no outer loop has settled.

use crate::deps::{self, least_distance};
use crate::isl::{Aff, Map, Set};
use crate::model::{AccessRef, ArrayKind, Part, Scop, Stmt, StmtId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Order,
    /// Updates of one reduction: any order will do, but not both at once.
    Reduction,
    /// It goes through a buffer of this rank, too large to keep, so its ends share those loops.
    Tie(usize),
}

#[derive(Clone)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub pairs: Map,
    pub kind: Kind,
}

#[derive(Clone)]
pub struct Graph {
    pub parts: Vec<Part>,
    /// For each part, the coordinates that its rows and its domain leave open.
    pub free: Vec<Vec<usize>>,
    /// For each part, the equalities of its domain.
    fixed: Vec<Vec<Aff>>,
    pub edges: Vec<Edge>,
}

/// The coordinates that are not determined by those before them, by Gaussian elimination.
fn free_dims(part: &Part, fixed: &[Aff]) -> Vec<usize> {
    let mut equations: Vec<Vec<i64>> =
        fixed.iter().chain(&part.rows).filter_map(|row| Some(row.linear()?.dims)).collect();
    let mut free = Vec::new();
    for dim in (0..part.domain.rank()).rev() {
        let Some(pivot) = equations.iter().position(|equation| equation[dim] != 0) else {
            free.insert(0, dim);
            continue;
        };
        let pivot = equations.remove(pivot);
        for equation in equations.iter_mut().filter(|equation| equation[dim] != 0) {
            *equation =
                equation.iter().zip(&pivot).map(|(own, other)| own * pivot[dim] - other * equation[dim]).collect();
        }
    }
    free
}

fn equalities(domain: &Set) -> Vec<Aff> {
    domain.affine_hull().inequalities()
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

impl Graph {
    /// All pairs that touch one cell, one of them writing, in the order of the source.
    pub fn of(scop: &Scop) -> Graph {
        let largest = scop.arrays.iter().filter(|array| array.is_memory()).map(|array| array.rank()).max().unwrap_or(0);
        let reductions: Vec<_> = scop.stmts.iter().map(|stmt| stmt.reductions()).collect();
        let reducer = |at: AccessRef| {
            reductions[at.stmt.0]
                .iter()
                .find(|(read, write, _)| [*read, *write].contains(&at.node))
                .map(|found| found.2)
        };
        let mut edges: Vec<Edge> = Vec::new();
        for array in scop.array_ids().filter(|&array| scop.arrays[array].is_ordered()) {
            let all = scop.accesses_to(array);
            // A write stands for the other accesses of its statement to the same cells.
            let is_covered = |&at: &AccessRef| {
                let covers = |&other: &AccessRef| {
                    other.stmt == at.stmt
                        && scop.access(other).has_cells_of(scop.access(at))
                        && scop.access(other).only.is_none()
                        && reducer(other) == reducer(at)
                };
                all.iter()
                    .copied()
                    .filter(covers)
                    .any(|other| (scop.node(other).is_write(), other) > (scop.node(at).is_write(), at))
            };
            let is_written = all.iter().any(|&at| scop.node(at).is_write());
            let relations: Vec<(AccessRef, Map)> =
                all.iter().filter(|at| is_written && !is_covered(at)).map(|&at| (at, scop.relation(at))).collect();
            let own = &scop.arrays[array];
            let plain = if matches!(own.kind, ArrayKind::Buffer { .. }) && own.rank() > largest.max(2) {
                Kind::Tie(own.rank())
            } else {
                Kind::Order
            };
            for ((from, first), (to, second)) in
                relations.iter().flat_map(|first| relations.iter().map(move |second| (first, second)))
            {
                let may_precede = from.stmt < to.stmt || scop.stmts[from.stmt].common_depth(&scop.stmts[to.stmt]) > 0;
                if !may_precede || (scop.node(*from).is_read() && scop.node(*to).is_read()) {
                    continue;
                }
                let kind =
                    if reducer(*from).is_some() && reducer(*from) == reducer(*to) { Kind::Reduction } else { plain };
                let whole = |at: &AccessRef| AccessRef { node: crate::model::NodeId(0), ..*at };
                for pairs in deps::in_order_by_level(scop, whole(from), whole(to), &first.then(&second.reverse())) {
                    let (from, to) = (from.stmt.0, to.stmt.0);
                    if !edges.iter().any(|edge| {
                        (edge.from, edge.to, edge.kind) == (from, to, kind) && edge.pairs.is_plainly_equal(&pairs)
                    }) {
                        edges.push(Edge { from, to, pairs, kind });
                    }
                }
            }
        }
        let parts: Vec<Part> = scop.stmt_ids().map(|stmt| Part::whole(scop, stmt)).collect();
        // A copy out of a buffer runs in one iteration, but goes with the loops that fill the buffer.
        let is_copy_out = |stmt: &Stmt| {
            stmt.body.len() == 2
                && stmt.body[0].access().is_some_and(|read| {
                    matches!(scop.arrays[read.array].kind, ArrayKind::Buffer { .. })
                        && scop.arrays[read.array].rank() == stmt.depth()
                })
        };
        let fixed = scop
            .stmts
            .iter()
            .map(|stmt| if is_copy_out(stmt) { Vec::new() } else { equalities(&stmt.domain) })
            .collect();
        Graph::new(parts, fixed, edges)
    }

    fn new(parts: Vec<Part>, fixed: Vec<Vec<Aff>>, edges: Vec<Edge>) -> Graph {
        Graph {
            free: parts.iter().zip(&fixed).map(|(part, fixed)| free_dims(part, fixed)).collect(),
            parts,
            fixed,
            edges,
        }
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.parts.len()
    }

    pub fn stmt(&self, part: usize) -> StmtId {
        self.parts[part].stmt
    }

    pub fn ordering_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.orders())
    }

    /// The strongly connected components, in an order that keeps to the source where it can.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut reaches = vec![vec![false; self.parts.len()]; self.parts.len()];
        for edge in self.ordering_edges() {
            reaches[edge.from][edge.to] = true;
            let is_open = |part: usize, rank| self.free[part].first().is_some_and(|&dim| dim < rank);
            reaches[edge.to][edge.from] |=
                matches!(edge.kind, Kind::Tie(rank) if is_open(edge.from, rank) && is_open(edge.to, rank));
        }
        for middle in self.indices() {
            let onward = reaches[middle].clone();
            reaches
                .iter_mut()
                .filter(|row| row[middle])
                .for_each(|row| row.iter_mut().zip(&onward).for_each(|(own, more)| *own |= more));
        }
        let (mut left, mut components): (Vec<usize>, _) = (self.indices().collect(), Vec::new());
        while let Some(&next) =
            left.iter().find(|&&part| left.iter().all(|&other| !reaches[other][part] || reaches[part][other]))
        {
            let (component, rest) = left.iter().partition(|&&other| other == next || reaches[other][next]);
            components.push(component);
            left = rest;
        }
        components
    }

    pub fn subgraph(&self, members: &[usize]) -> Graph {
        let index = |part| members.iter().position(|&member| member == part);
        Graph {
            parts: members.iter().map(|&part| self.parts[part].clone()).collect(),
            free: members.iter().map(|&part| self.free[part].clone()).collect(),
            fixed: members.iter().map(|&part| self.fixed[part].clone()).collect(),
            edges: self
                .edges
                .iter()
                .filter_map(|edge| Some(Edge { from: index(edge.from)?, to: index(edge.to)?, ..edge.clone() }))
                .collect(),
        }
    }

    /// What is left inside a loop over these rows.
    pub fn inside(&self, rows: &[Aff]) -> Graph {
        let parts: Vec<Part> = self.parts.iter().zip(rows).map(|(part, row)| part.with_row(row)).collect();
        let edges = self.edges.iter().map(|edge| Edge { pairs: edge.within(rows, Some(0), Some(0)), ..*edge });
        Graph::new(parts, self.fixed.clone(), edges.filter(|edge| !edge.pairs.is_empty()).collect())
    }

    /// Moves the instances of a part that lie in `chosen` to a new part, which is returned.
    pub fn split(&mut self, part: usize, chosen: &Set) -> usize {
        let whole = self.parts[part].clone();
        self.parts[part].domain = whole.domain.subtract(chosen).coalesce();
        self.parts.push(Part { domain: whole.domain.intersect(chosen).coalesce(), ..whole });
        self.fixed[part] = equalities(&self.parts[part].domain);
        self.fixed.push(equalities(&self.parts[self.parts.len() - 1].domain));
        let halves = |end: usize| if end == part { vec![part, self.parts.len() - 1] } else { vec![end] };
        let mut edges = Vec::new();
        for edge in &self.edges {
            for (from, to) in
                halves(edge.from).into_iter().flat_map(|from| halves(edge.to).into_iter().map(move |to| (from, to)))
            {
                let is_cut = edge.from == part || edge.to == part;
                let pairs = if is_cut {
                    edge.pairs.intersect_domain(&self.parts[from].domain).intersect_range(&self.parts[to].domain)
                } else {
                    edge.pairs.clone()
                };
                edges.extend((!is_cut || !pairs.is_empty()).then_some(Edge { from, to, pairs, kind: edge.kind }));
            }
        }
        *self = Graph::new(self.parts.clone(), self.fixed.clone(), edges);
        self.parts.len() - 1
    }

    pub fn allows(&self, rows: &[Aff]) -> bool {
        self.ordering_edges().all(|edge| !edge.goes_back(rows))
    }

    pub fn is_parallel(&self, rows: &[Aff]) -> bool {
        self.edges.iter().all(|edge| edge.is_level(rows))
    }
}
