//! Proposers: each knows one kind of nest, and offers steps that keep its dependences.
//!
//! [`search`] asks them. To add one, write a file with a function of the type [`Proposer`] (for a
//! component, before its loops are ordered) or [`Styler`] (for a loop whose body is done), and list it.

pub mod asked;
mod blocks;
mod crossing;
mod fusion;
mod jam;
mod lane_sums;
mod loop_order;
mod outer_lanes;
mod packing;
mod pivot;
mod requested;
mod search;
mod sharing;
mod strips;
mod time_tiles;
mod vectors;
mod wavefront;

pub use search::{Outcome, search};

use super::draft::Draft;
use super::gain::{Change, Gain};
use super::graph::{Graph, is_copy_out_of_buffer};
use super::product::{self, Results};
use super::strides;
use crate::isl::{Aff, Set};
use crate::model::{ArrayKind, Product, Scop, Stmt, StmtId, Tree};
use crate::options::Options;
use crate::target::Target;
use crate::transform::{LoopAt, Step};
use std::cell::Cell;
use std::cmp::Reverse;
use std::fmt;

/// Takes a strongly connected component.
type Proposer = fn(&Context, &Graph) -> Option<Proposal>;

/// The first that has a proposal gets the component.
const PROPOSERS: &[Proposer] = &[
    requested::propose,
    packing::propose,
    pivot::propose_blocks,
    blocks::propose,
    time_tiles::propose,
    crossing::propose,
    wavefront::propose,
    pivot::propose,
];

type Styler = fn(&Context, &Finished) -> Option<Proposal>;

/// The first that has a proposal gets the loop.
const STYLERS: &[Styler] =
    &[lane_sums::propose, vectors::propose, outer_lanes::propose, sharing::propose, jam::propose];

/// Which proposers take part in a search. Each strategy gives one candidate plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Full,
    NoPacking,
    NoTiles,
    NoOuterLanes,
    NoThreads,
    /// All do, and products run [across windows](Results::AcrossWindows).
    AcrossWindows,
    /// All do, but a sum of narrow integers gets lanes along it.
    AlongSums,
    /// None does: the plan has only the lanes that pragmas ask for.
    AsAsked,
}

impl Strategy {
    pub const ALTERNATIVES: [Strategy; 4] =
        [Strategy::NoPacking, Strategy::NoTiles, Strategy::NoOuterLanes, Strategy::NoThreads];

    /// Whether it may lead to another plan than the full search, which has made these changes.
    pub fn differs(self, changes: &[Change]) -> bool {
        changes.iter().any(|change| match change {
            Change::OuterLanes { .. } => self == Strategy::NoOuterLanes,
            Change::Threads => self == Strategy::NoThreads,
            Change::Product { .. } => self == Strategy::NoPacking,
            Change::Blocks { .. }
            | Change::PivotBlocks { .. }
            | Change::TimeTiles { .. }
            | Change::CrossingTiles { .. }
            | Change::WavefrontTiles { .. } => self == Strategy::NoTiles,
            _ => false,
        })
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Strategy::Full => "with all steps",
            Strategy::NoPacking => "without packing",
            Strategy::NoTiles => "without tiles",
            Strategy::NoOuterLanes => "without outer lanes",
            Strategy::NoThreads => "without threads",
            Strategy::AcrossWindows => "with products across windows",
            Strategy::AlongSums => "with lanes along sums",
            Strategy::AsAsked => "as a pragma asks",
        })
    }
}

/// What proposers know beside the nest.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scop: &'a Scop,
    pub target: Target,
    pub options: &'a Options,
    pub strategy: Strategy,
    /// The nest lies in a tile or a block, which an earlier proposal has made.
    pub is_tiled: bool,
    /// The last number given to a piece of a statement.
    pub pieces: &'a Cell<usize>,
}

#[derive(Default)]
struct Proposal {
    steps: Vec<Step>,
    /// The nests that the steps leave to be planned, and whether they lie in a tile.
    rest: Vec<Graph>,
    tiles: bool,
    gains: Vec<Gain>,
    /// The loops and products of its own that could run on threads.
    parallel: Vec<LoopAt>,
}

/// A loop over `rows`, around the parts of `graph`, whose body has been planned.
struct Finished<'a> {
    graph: &'a Graph,
    rows: &'a [Aff],
    body: &'a Tree,
    draft: &'a Draft<'a>,
    /// The part with the most work, and its coordinate that the loop walks.
    lead: usize,
    dim: usize,
}

impl<'a> Context<'a> {
    fn stmt(&self, graph: &Graph, part: usize) -> &'a Stmt {
        &self.scop.stmts[graph.stmt(part)]
    }

    /// The part with the most work.
    fn lead(&self, graph: &Graph) -> usize {
        let weight = |&part: &usize| (graph.free[part].len(), self.stmt(graph, part).body.len(), Reverse(part));
        graph.indices().max_by_key(weight).expect("a graph has a part")
    }

    /// The nodes of all its statements.
    fn size(&self, graph: &Graph) -> usize {
        graph.indices().map(|part| self.stmt(graph, part).body.len()).sum()
    }

    fn results(&self) -> Results {
        if self.strategy == Strategy::AcrossWindows { Results::AcrossWindows } else { Results::Adjacent }
    }

    /// The product that a part is over its open coordinates, whatever its domain.
    fn product_shape(&self, graph: &Graph, part: usize) -> Option<Product> {
        product::shape(self.scop, self.stmt(graph, part), &graph.free[part], self.results(), self.target)
    }

    /// Printed lines have an order, and the user's own tiles are the only ones.
    fn may_cut(&self) -> bool {
        self.options.tile_sizes.is_empty() && !self.options.prints()
    }

    fn may_pack(&self) -> bool {
        self.may_cut() && self.strategy != Strategy::NoPacking && (self.target.heap || self.target.large_frames)
    }

    fn may_tile(&self) -> bool {
        self.may_cut() && !self.is_tiled && self.strategy != Strategy::NoTiles
    }

    /// `errno` belongs to a thread, and printed lines have an order.
    fn may_use_threads(&self) -> bool {
        let sets_errno = self.scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Errno { .. }));
        let is_wanted = self.options.parallel && self.strategy != Strategy::NoThreads;
        is_wanted && self.target.threads && !self.options.prints() && !sets_errno
    }

    /// Whether the next loop of a graph should run on threads, unless one around it does.
    fn wants_threads(&self, graph: &Graph, rows: &[Aff]) -> bool {
        let is_heavy = graph.free.iter().any(|free| free.len() >= 2) || (self.options.force && graph.depth() == 0);
        self.may_use_threads() && !self.is_tiled && is_heavy && graph.is_parallel(rows)
    }
}

impl Proposal {
    /// Adds a loop over tiles of these rows, and returns what is left inside it.
    fn tile(&mut self, context: &Context, graph: &Graph, rows: &[Aff], size: i64) -> Graph {
        let tiles: Vec<Aff> = rows.iter().map(|row| row.floor_div(size)).collect();
        self.steps.push(Step::Tile { axis: graph.axis(rows), size });
        if context.wants_threads(graph, &tiles) {
            self.parallel.push(graph.next_loop());
        }
        self.tiles = true;
        graph.inside(&tiles)
    }

    /// Moves the `chosen` instances of a part to a new part, the last of the graph that is returned.
    fn split(&mut self, context: &Context, graph: &Graph, part: usize, chosen: &Set) -> Graph {
        let piece = context.pieces.get() + 1;
        context.pieces.set(piece);
        self.steps.push(Step::Split { part: graph.parts[part].id(), chosen: chosen.clone(), piece });
        graph.split(part, chosen, piece)
    }

    /// Lets the components of a graph run one after another, and returns them.
    fn distribute(&mut self, graph: &Graph) -> Vec<Graph> {
        let components = graph.components();
        let groups = components.iter().map(|members| graph.ids(members)).collect();
        self.steps.push(Step::Distribute { depth: graph.depth(), groups });
        components.iter().map(|members| graph.subgraph(members)).collect()
    }
}

impl Finished<'_> {
    /// Whether a part lies in as many loops as the lead, and as long ones, counting one within its statement.
    fn is_heavy(&self, context: &Context, part: usize) -> bool {
        let loops =
            |own: usize| self.graph.free[own].len() + usize::from(context.stmt(self.graph, own).has_inner_loop());
        let is_last_copy = part != self.lead && is_copy_out_of_buffer(context.scop, context.stmt(self.graph, part));
        let short_loops = |own: usize| {
            self.graph.free[own].iter().filter(|&&dim| context.stmt(self.graph, own).is_short(dim)).count()
        };
        loops(part) >= loops(self.lead)
            && !is_last_copy
            && (part == self.lead || short_loops(part) <= short_loops(self.lead))
    }

    /// The steps that take lanes and copies from the loops of the body, if only light parts have any, or
    /// those that fill buffers for the others. The copies of the loop at the depth `kept` stay.
    fn steps_to_clear_styles(&self, context: &Context, kept: Option<usize>) -> Option<Vec<Step>> {
        let fills_buffers = |part: usize| {
            let mut written = strides::written(context.stmt(self.graph, part));
            part != self.lead && written.all(|access| !context.scop.arrays[access.array].is_memory())
        };
        let heavy = self.graph.indices().filter(|&part| self.is_heavy(context, part) && !fills_buffers(part));
        let heavy: Vec<StmtId> = heavy.map(|part| self.graph.stmt(part)).collect();
        let (mut steps, mut pending) = (Vec::new(), vec![(self.body, self.graph.depth() + 1)]);
        while let Some((node, depth)) = pending.pop() {
            let Tree::Loop(style, body) = node else {
                pending.extend(node.children().iter().map(|child| (child, depth)));
                continue;
            };
            let (parts, at) = (body.parts(), LoopAt { part: body.parts()[0].id(), depth });
            let copies = style.copies.filter(|_| kept != Some(depth));
            if style.lanes.or(copies).is_some() && parts.iter().any(|part| heavy.contains(&part.stmt)) {
                return None;
            }
            steps.extend(style.lanes.map(|_| Step::Lanes { at, count: 1 }));
            steps.extend(copies.map(|_| Step::Jam { at, copies: 1 }));
            pending.push((body, depth + 1));
        }
        Some(steps)
    }

    /// Whether the loop's iterations can run together once these steps have jammed it.
    fn allows(&self, steps: &[Step]) -> bool {
        let Ok(tree) = self.draft.preview(steps) else { return false };
        let jammed = self.graph.next_loop().node(&tree);
        jammed.is_ok_and(|jammed| super::order::can_run_together(self.graph, self.rows, jammed))
    }
}
