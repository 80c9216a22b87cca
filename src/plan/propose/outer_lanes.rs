//! Lanes across a loop of independent results whose insides LLVM must leave scalar: an ordered sum, a
//! recurrence, or a loop that ends on data. Unlike in [`vectors`](super::vectors), the lanes' data may
//! lie far apart, as long as the innermost loops can do without gathering them.

use super::jam::{self, recurrent_statements};
use super::{Context, Finished, Proposal, Strategy};
use crate::model::{Access, Node, Op, Stmt, Tree};
use crate::plan::gain::{Change, Gain};
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};
use crate::transform::Step;

/// How the innermost loop gets at the cells of all lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// As one scalar or one vector, or once before the loop.
    Direct,
    /// Each lane walks a row of its own, and blocks of them are transposed.
    Transposed,
    /// It also writes that row.
    Rewritten,
    Gathered,
}

/// A statement in the innermost loops, and its coordinates that the lanes and the innermost loop walk.
struct Inner<'a> {
    context: &'a Context<'a>,
    stmt: &'a Stmt,
    lanes: usize,
    /// `None` if the statement holds that loop itself.
    innermost: Option<usize>,
    /// No condition lies between the loop and the statement.
    is_unguarded: bool,
}

pub fn propose(context: &Context, finished: &Finished) -> Option<Proposal> {
    if context.strategy == Strategy::NoOuterLanes {
        return None;
    }
    let Finished { graph, lead, dim, .. } = *finished;
    let chains = copies_that_share_rows(context, finished);
    let mut steps = finished.steps_to_clear_styles(context, chains.map(|_| finished.graph.depth() + 1))?;
    let stmts: Vec<&Stmt> = graph.indices().map(|part| context.stmt(graph, part)).collect();
    if !stmts.iter().all(|stmt| stmt.can_run_in_lanes()) {
        return None;
    }
    let mut count = (context.target.vector_bytes / stmts.iter().map(|stmt| strides::lane_bytes(stmt)).max()?) as u32;
    // Copies would take turns at a whole loop on data, so it gets its independent chains as more lanes.
    if context.stmt(graph, lead).has_inner_loop() {
        let vectors = (context.target.registers / tuning::REGISTERS_FOR_A_LOOP_ON_DATA) as u32;
        count = (count * vectors).min(tuning::MOST_LANES_ON_DATA).max(count);
    }
    if count < tuning::LEAST_OUTER_LANES || !is_scalar_for_llvm(context, finished) {
        return None;
    }
    let mut reach = Reach::Direct;
    for part in graph.indices().filter(|&part| finished.is_heavy(context, part)) {
        reach = reach.max(Inner::of(context, finished, part)?.reach());
    }
    count = count.min(most_lanes(reach, context.stmt(graph, lead)));
    // A transposed vector takes as long as one step of that many scalar chains, if those do little.
    let does_little =
        context.stmt(graph, lead).body.iter().filter_map(Node::operation).count() <= tuning::PLAIN_TERM_OPERATIONS;
    let chains_do_as_well =
        || does_little && count <= tuning::CHAIN_COPIES && jam::propose(context, finished).is_some();
    if reach == Reach::Gathered || (reach == Reach::Transposed && chains_do_as_well()) {
        return None;
    }
    steps.push(Step::Lanes { at: graph.next_loop(), count });
    let inner = Inner::of(context, finished, lead)?;
    if reach == Reach::Transposed && chains.is_none() && inner.waits_for_its_chain() {
        steps.push(Step::Jam { at: graph.next_loop(), copies: tuning::TRANSPOSED_COPIES });
    }
    let work = if inner.innermost.is_some() { tuning::OUTER_LANES_WORK } else { 0 };
    let mut gain =
        Gain::even(graph.stmt(lead), Change::OuterLanes { lanes: count, chains }, &graph.free[lead], 1, work);
    for (own, least) in &mut gain.least {
        if *own == dim {
            *least = count.into();
        } else if Some(*own) == inner.innermost {
            *least = tuning::OUTER_LANES_ITERATIONS;
        }
    }
    finished.allows(&steps).then(|| Proposal { steps, gains: vec![gain], ..Proposal::default() })
}

fn most_lanes(reach: Reach, stmt: &Stmt) -> u32 {
    match reach {
        Reach::Direct | Reach::Gathered => u32::MAX,
        Reach::Rewritten if jam::is_quick(stmt) => tuning::MOST_QUICKLY_WRITTEN_ROWS,
        Reach::Transposed | Reach::Rewritten => tuning::MOST_TRANSPOSED_LANES,
    }
}

/// The copies of the next loop inward, if it is jammed and they would share any rows that the lanes
/// transpose. So it is with the distances from each point to several centres. Lanes and copies then make a tile.
fn copies_that_share_rows(context: &Context, finished: &Finished) -> Option<u32> {
    let Finished { graph, body, lead, .. } = *finished;
    let depth = graph.depth() + 1;
    let (copies, leaf) = body.nodes().iter().find_map(|node| {
        let Tree::Loop(style, _) = node else { return None };
        style.copies.zip(node.parts().into_iter().find(|leaf| leaf.stmt == graph.stmt(lead)))
    })?;
    let (dim, inner) = (rows::walked(graph, lead, &leaf.rows[depth])?, Inner::of(context, finished, lead)?);
    let mut far = inner.stmt.body.iter().filter(|node| inner.reach_of(node) != Reach::Direct).filter_map(Node::access);
    let are_shared = far.all(|access| strides::stride(context.scop, access, dim) == Stride::None);
    (inner.reach() <= Reach::Transposed && are_shared).then_some(copies)
}

fn is_scalar_for_llvm(context: &Context, finished: &Finished) -> bool {
    let Finished { graph, rows, body, lead, .. } = *finished;
    if context.stmt(graph, lead).has_inner_loop() {
        return true;
    }
    let Some(leaf) = body.parts().into_iter().find(|part| part.stmt == graph.stmt(lead)) else { return false };
    let inside = graph.inside(rows);
    leaf.rows.len() > graph.depth() + 1 && recurrent_statements(&inside).contains(&leaf.stmt) && {
        // The recurrence must be that of the innermost loop, or LLVM vectorizes that one.
        let innermost = leaf.rows.last().and_then(|row| rows::walked(graph, lead, row));
        leaf.rows.len() == graph.depth() + 2
            || innermost.is_some_and(|dim| strides::is_sum(context.scop, context.stmt(graph, lead), dim))
    }
}

impl<'a> Inner<'a> {
    fn of(context: &'a Context<'a>, finished: &Finished, part: usize) -> Option<Inner<'a>> {
        let Finished { graph, rows, body, .. } = *finished;
        let stmt = context.stmt(graph, part);
        let leaf = body.parts().into_iter().find(|leaf| leaf.stmt == graph.stmt(part))?;
        let innermost = match stmt.has_inner_loop() {
            true => None,
            false => Some(rows::walked(graph, part, leaf.rows.last()?)?),
        };
        let is_unguarded = leaf.domain.disjunct_count() == 1 && !stmt.has_control_flow();
        Some(Inner { context, stmt, lanes: rows::walked(graph, part, &rows[part])?, innermost, is_unguarded })
    }

    fn reach(&self) -> Reach {
        self.stmt.body.iter().map(|node| self.reach_of(node)).max().unwrap_or(Reach::Direct)
    }

    /// Whether it does little, with one transposed row that stays in the cache since another loop walks it again.
    fn waits_for_its_chain(&self) -> bool {
        let mut transposed = self.stmt.body.iter().filter(|node| self.reach_of(node) == Reach::Transposed);
        let (Some(row), None) = (transposed.next().and_then(Node::access), transposed.next()) else { return false };
        let keeps_the_row = |dim: usize| strides::stride(self.context.scop, row, dim) != Stride::Long;
        self.stmt.body.len() <= tuning::SMALL_CHAIN_NODES
            && (0..self.stmt.depth()).any(|dim| Some(dim) != self.innermost && keeps_the_row(dim))
    }

    fn reach_of(&self, node: &Node) -> Reach {
        match &node.op {
            Op::Read(access) | Op::Write(access) => self.reach_of_access(node, access),
            Op::Compute(operation) if !operation.vectorizable => Reach::Gathered,
            _ => Reach::Direct,
        }
    }

    fn reach_of_access(&self, node: &Node, access: &Access) -> Reach {
        let scop = self.context.scop;
        if matches!(strides::stride(scop, access, self.lanes), Stride::None | Stride::Unit) {
            return Reach::Direct;
        }
        let Some(innermost) = self.innermost else {
            let is_outside_the_loop = access.certain && access.subscripts.is_some();
            return if is_outside_the_loop { Reach::Direct } else { Reach::Gathered };
        };
        let is_written = strides::written(self.stmt)
            .any(|own| own.array == access.array && strides::stride(scop, own, innermost) != Stride::None);
        match strides::stride(scop, access, innermost) {
            Stride::None if access.certain => Reach::Direct,
            _ if !self.is_unguarded || !strides::suits_blocks(scop, self.stmt, node, innermost) => Reach::Gathered,
            _ if is_written => Reach::Rewritten,
            _ => Reach::Transposed,
        }
    }
}
