//! All that the costs need to know of each leaf of a tree, as plain numbers.

use super::Compiler;
use super::body::Body;
use super::chains::is_reduction_for_llvm;
use super::traffic::Touch;
use super::trips::Trips;
use crate::isl::{Aff, Dim};
use crate::model::{LaneSum, Part, Product, Scop, StmtId, Style, Tree};
use crate::plan::graph::{Graph, Kind};
use crate::plan::order::{leaves_by_node, rows_at};
use crate::plan::tuning;
use crate::target::Target;

#[derive(Clone, Copy)]
pub struct Loop {
    /// The same for all leaves in it.
    pub id: usize,
    pub lanes: f64,
    pub copies: f64,
    pub threads: bool,
    /// Its vectors have no masks, so what they leave over runs one by one.
    pub ends_in_scalars: bool,
}

impl Loop {
    /// The passes through its body that so many iterations take, copies apart.
    pub fn passes(&self, trips: f64) -> f64 {
        let scalars = self.scalar_passes(trips);
        ((trips - scalars) / self.lanes).ceil() + scalars
    }

    /// Those of them that are no vectors.
    pub fn scalar_passes(&self, trips: f64) -> f64 {
        if self.ends_in_scalars { trips % self.lanes } else { 0.0 }
    }
}

/// What the innermost loop around a leaf carries from one of its instances to a later one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carried {
    Nothing,
    Reduction,
    Chain,
}

pub struct Leaf {
    pub stmt: StmtId,
    nodes: usize,
    /// Outermost first. The row, column and sums of a product come last, as if they were loops.
    pub loops: Vec<Loop>,
    /// For a loop over tiles, the inner loop that walks the same way through each.
    pub hosts: Vec<Option<usize>>,
    pub product: Option<Product>,
    pub body: Body,
    pub touches: Vec<Touch>,
    pub fringes: Fringes,
    trips: Trips,
}

/// The ends of the innermost loop, where the iterations of a jammed loop around it differ in their bounds.
#[derive(Default)]
pub struct Fringes {
    /// In one run of the innermost loop, for all jammed copies together.
    pub starts: f64,
    pub iterations: f64,
    /// The innermost of those loops, unless the domain has a gap.
    jammed: Option<usize>,
    /// The same ends of loops further out: the depth of each, and its iterations for one copy.
    outer: Vec<(usize, f64)>,
}

impl Fringes {
    /// The part of the runs of the innermost loop that lie in the fringe of a loop further out.
    pub fn outer_share(&self, trips: &[f64]) -> f64 {
        self.outer.iter().map(|&(depth, iterations)| iterations / trips[depth]).sum::<f64>().min(1.0)
    }
}

/// A leaf at some values of the parameters.
pub struct Run<'a> {
    pub leaf: &'a Leaf,
    /// For each loop, the iterations of one run, in the mean.
    pub trips: Vec<f64>,
    /// Corrects all counts.
    pub scale: f64,
    /// The part of the jammed groups that have fringes.
    pub fringed: f64,
}

impl Leaf {
    /// How many loops of the tree lie around it.
    pub fn depth(&self) -> usize {
        self.loops.len() - self.product.as_ref().map_or(0, |product| 2 + product.sums.len())
    }

    pub fn loop_at(&self, depth: usize) -> Option<&Loop> {
        self.loops[..self.depth()].get(depth)
    }

    /// `None` if it has no instances.
    pub fn run(&self, params: &[f64]) -> Option<Run<'_>> {
        let totals = self.trips.totals(params);
        if totals.contains(&0.0) {
            return None;
        }
        let trips =
            (0..totals.len()).map(|depth| totals[depth] / depth.checked_sub(1).map_or(1.0, |outer| totals[outer]));
        let trips: Vec<f64> = trips.collect();
        Some(Run { leaf: self, fringed: self.fringed(&trips, params), trips, scale: 1.0 })
    }

    /// A window has fringes in the groups that lie within its own length of an edge.
    fn fringed(&self, trips: &[f64], params: &[f64]) -> f64 {
        let innermost = trips.len().saturating_sub(1);
        match self.fringes.jammed {
            Some(depth) if !self.trips.is_ragged_in_the_middle(depth, innermost, params) => {
                let Loop { lanes, copies, .. } = self.loops[depth];
                ((lanes * copies + trips[innermost]) / trips[depth]).min(1.0)
            }
            _ => 1.0,
        }
    }
}

impl Run<'_> {
    pub fn instances(&self) -> f64 {
        self.scale * self.trips.iter().product::<f64>()
    }

    /// How many iterations of a loop run together, in the mean.
    pub fn together(&self, depth: usize) -> f64 {
        let (Loop { lanes, copies, .. }, trips) = (self.leaf.loops[depth], self.trips[depth]);
        if lanes * copies == 1.0 {
            return 1.0;
        }
        let full_groups = (trips / (lanes * copies)).floor();
        trips / (full_groups + self.leaf.loops[depth].passes(trips - full_groups * lanes * copies))
    }

    /// The nodes of all its instances, as a team at this depth counts them.
    pub fn nodes(&self, depth: usize) -> f64 {
        let is_in_lanes = self.leaf.loops[depth..].iter().any(|own| own.lanes > 1.0);
        let weight = if is_in_lanes { tuning::LANE_NODES_PER_NODE } else { 1 };
        self.instances() * self.leaf.nodes as f64 / weight as f64
    }

    /// How often the node that holds it at this depth starts.
    pub fn starts(&self, depth: usize) -> f64 {
        self.scale * (0..depth).map(|outer| self.trips[outer] / self.together(outer)).product::<f64>()
    }
}

/// Groups the leaves of one body by its nodes.
pub fn nodes_at<'r, 'a>(runs: &'r [Run<'a>], depth: usize) -> impl Iterator<Item = &'r [Run<'a>]> {
    runs.chunk_by(move |first, second| match (first.leaf.loop_at(depth), second.leaf.loop_at(depth)) {
        (Some(own), Some(other)) => own.id == other.id,
        _ => false,
    })
}

pub fn leaves(scop: &Scop, model: &Graph, tree: &Tree, target: Target, compiler: Compiler) -> Vec<Leaf> {
    let mut walk = Walk { scop, target, compiler, around: Vec::new(), loops_seen: 0, leaves: Vec::new() };
    walk.node(&model.of_leaves(tree), tree);
    walk.leaves
}

struct Walk<'a> {
    scop: &'a Scop,
    target: Target,
    compiler: Compiler,
    around: Vec<Loop>,
    loops_seen: usize,
    leaves: Vec<Leaf>,
}

impl Walk<'_> {
    /// The parts of the graph are the leaves of the tree.
    fn node(&mut self, graph: &Graph, tree: &Tree) {
        match tree {
            Tree::Leaf(part) => self.leaf(part, None, Carried::Nothing),
            Tree::Product(part, product) => self.leaf(part, Some(product), Carried::Nothing),
            Tree::Sequence(nodes) => {
                for (node, members) in nodes.iter().zip(leaves_by_node(nodes)) {
                    self.node(&graph.subgraph(&members), node);
                }
            }
            Tree::Loop(style, body) => {
                self.enter(style);
                if body.has_loop() {
                    self.node(&graph.inside(&rows_at(body, graph.depth())), body);
                } else {
                    self.innermost_body(graph, body);
                    style.sum.iter().for_each(|sum| self.sum_in_lanes(sum));
                }
                self.around.pop();
            }
        }
    }

    fn enter(&mut self, style: &Style) {
        let [lanes, copies] = [style.lanes, style.copies].map(|count| f64::from(count.unwrap_or(1)));
        self.around.push(Loop { id: self.loops_seen, lanes, copies, threads: style.threads, ends_in_scalars: false });
        self.loops_seen += 1;
    }

    fn innermost_body(&mut self, graph: &Graph, body: &Tree) {
        let on_chains = graph.parts_on_chains();
        let is_reduced =
            |part| graph.edges.iter().any(|edge| edge.kind == Kind::Reduction && edge.from == part && edge.to == part);
        let first = self.leaves.len();
        for (index, part) in body.parts().into_iter().enumerate() {
            let carried = match index {
                // A pragma lets LLVM reorder the sums of its loop.
                _ if on_chains.contains(&index)
                    && self.compiler == Compiler::Llvm
                    && self.scop.marks_innermost_loop(part.stmt) =>
                {
                    Carried::Reduction
                }
                _ if on_chains.contains(&index) => Carried::Chain,
                _ if is_reduced(index) => Carried::Reduction,
                _ => Carried::Nothing,
            };
            self.leaf(part, None, carried);
            let feeds_others = graph.edges.iter().any(|edge| edge.from == index && edge.to != index);
            if self.compiler == Compiler::Llvm && carried == Carried::Chain && !feeds_others {
                let leaf = &mut self.leaves[first + index];
                if is_reduction_for_llvm(&self.scop.stmts[part.stmt], &leaf.touches) {
                    leaf.body.carried = Carried::Reduction;
                }
            }
        }
        if self.compiler == Compiler::Llvm {
            vectorize_as_llvm_would(&mut self.leaves[first..], self.target);
        }
    }

    /// For the leaf that has just been added.
    fn sum_in_lanes(&mut self, sum: &LaneSum) {
        let leaf = self.leaves.last_mut().expect("a sum has a leaf");
        leaf.body.sum_in_lanes(&self.scop.stmts[sum.stmt], sum);
        leaf.loops.last_mut().expect("a sum has a loop").lanes = sum.terms.into();
    }

    fn leaf(&mut self, part: &Part, product: Option<&Product>, carried: Carried) {
        let (mut part, mut loops) = (part.clone(), self.around.clone());
        for &dim in product.iter().flat_map(|product| [&product.row, &product.column].into_iter().chain(&product.sums))
        {
            part.rows.push(Aff::var(&part.domain.space(), dim));
            loops.push(Loop { id: usize::MAX, lanes: 1.0, copies: 1.0, threads: false, ends_in_scalars: false });
        }
        let (stmt, directions) = (&self.scop.stmts[part.stmt], directions(&part));
        let touches =
            stmt.accesses().filter_map(|(node, _)| Touch::of(self.scop, stmt, node, &directions, self.compiler));
        let touches: Vec<Touch> = touches.collect();
        for (depth, own) in loops.iter_mut().enumerate().filter(|(_, own)| own.lanes > 1.0) {
            let mut moving = touches.iter().filter(|touch| touch.moves(depth));
            own.ends_in_scalars = moving.any(|touch| !self.target.can_mask(stmt.body[touch.node].ty.bytes));
        }
        let trips = Trips::of(&part.placement().range());
        let mut body = Body::of(stmt, &touches, &directions, carried, product, self.target);
        if self.compiler == Compiler::Llvm {
            body.divide_as_the_source(stmt, loops.len(), self.target);
        }
        self.leaves.push(Leaf {
            stmt: part.stmt,
            nodes: stmt.body.len(),
            fringes: fringes(&part, &loops, &trips),
            loops,
            hosts: (0..part.rows.len()).map(|depth| host(&part, depth)).collect(),
            product: product.cloned(),
            body,
            touches,
            trips,
        });
    }
}

fn fringes(part: &Part, loops: &[Loop], trips: &Trips) -> Fringes {
    let mut fringes = Fringes::default();
    let Some((_, outer)) = loops.split_last() else { return fringes };
    for (depth, own) in outer.iter().enumerate().filter(|(_, own)| own.lanes * own.copies > 1.0) {
        for between in depth + 1..outer.len() {
            let slant: f64 = trips.slants(depth, between).iter().sum();
            fringes.outer.extend((slant > 0.0).then(|| (between, slant * (own.lanes * own.copies - 1.0) / 2.0)));
        }
        let mut slants = trips.slants(depth, outer.len()).to_vec();
        // A gap in the domain, as for `j != i`, ends one loop and starts another.
        slants.extend([1.0, 1.0].repeat(part.domain.disjunct_count().saturating_sub(1)));
        for slant in slants.into_iter().filter(|&slant| slant > 0.0) {
            fringes.jammed = Some(depth).filter(|_| part.domain.disjunct_count() == 1);
            fringes.starts += own.copies;
            fringes.iterations += own.copies * slant * (own.lanes * own.copies - 1.0) / 2.0;
        }
    }
    fringes
}

/// Gives lanes to the innermost loop of these leaves if it carries nothing but reductions.
fn vectorize_as_llvm_would(leaves: &mut [Leaf], target: Target) {
    if !leaves.iter().all(|leaf| leaf.body.suits_llvm()) {
        return;
    }
    let lanes = leaves.iter().map(|leaf| leaf.body.lanes_for_llvm(target)).min().unwrap_or(1);
    for innermost in leaves.iter_mut().filter_map(|leaf| leaf.loops.last_mut()) {
        innermost.lanes = lanes.max(1) as f64;
        innermost.copies = 4.0;
    }
}

/// For each loop, how the coordinates move in one of its iterations while all other loops stand still.
/// That is the inverse of the linear rows, by Gauss and Jordan. A loop over tiles gets no movement.
fn directions(part: &Part) -> Vec<Vec<f64>> {
    let (rank, count) = (part.domain.rank(), part.rows.len());
    // An equation is a coordinate, and its `rank` factors followed by its `count` right sides.
    let mut solved: Vec<(usize, Vec<f64>)> = Vec::new();
    for (depth, row) in part.rows.iter().enumerate() {
        let Some(row) = row.linear() else { continue };
        let mut equation: Vec<f64> = row.dims.iter().map(|&factor| factor as f64).collect();
        equation.extend((0..count).map(|side| f64::from(side == depth)));
        for (dim, other) in &solved {
            eliminate(&mut equation, *dim, other);
        }
        let Some(dim) = equation[..rank].iter().rposition(|factor| factor.abs() > 1e-9) else { continue };
        let pivot = equation[dim];
        equation.iter_mut().for_each(|entry| *entry /= pivot);
        solved.iter_mut().for_each(|(_, other)| eliminate(other, dim, &equation));
        solved.push((dim, equation));
    }
    let mut directions = vec![vec![0.0; rank]; count];
    for (dim, equation) in solved {
        directions.iter_mut().zip(&equation[rank..]).for_each(|(direction, &step)| direction[dim] = step);
    }
    directions
}

fn eliminate(equation: &mut [f64], dim: usize, pivot: &[f64]) {
    let multiple = equation[dim];
    equation.iter_mut().zip(pivot).for_each(|(own, other)| *own -= multiple * other);
}

fn host(part: &Part, depth: usize) -> Option<usize> {
    let last_dim = |row: &Aff| (0..part.domain.rank()).rfind(|&dim| row.involves_dims(Dim::In, dim, 1));
    if part.rows[depth].linear().is_some() {
        return None;
    }
    let tiled = last_dim(&part.rows[depth]);
    (depth + 1..part.rows.len())
        .find(|&inner| part.rows[inner].linear().is_some() && last_dim(&part.rows[inner]) == tiled)
}
