//! Which iterations of a loop go through its body together: vector lanes, and jammed copies.

use super::graph::{Edge, Graph};
use super::strides;
use super::{Gain, Scheduler, rows};
use crate::isl::{Aff, Map};
use crate::llvm::TypeKind;
use crate::model::{Part, Style, Tree};

/// Independent chains that hide the latency of an addition.
const CHAINS: u32 = 8;
/// Terms of a sum that are added between one load and one store of the result.
const TERMS: u32 = 4;
/// The most nodes that jamming may make of a body.
const LARGEST_BODY: usize = 320;
const STEEPEST_SKEW: i128 = 3;

/// The leaves of a body, each with the child that leads to it at every node on the way.
fn leaves<'t>(tree: &'t Tree, path: &[Option<usize>], found: &mut Vec<(&'t Part, Vec<Option<usize>>)>) {
    if let Tree::Leaf(part) | Tree::Product(part, _) = tree {
        found.push((part, path.to_vec()));
    }
    for (index, child) in tree.children().iter().enumerate() {
        leaves(child, &[path, &[matches!(tree, Tree::Sequence(_)).then_some(index)]].concat(), found);
    }
}

/// Whether the body alone keeps the pairs in order. Pairs that meet at one leaf are kept by the
/// order of copies, but not by lanes.
fn body_keeps(
    mut pairs: Map,
    from: &(&Part, Vec<Option<usize>>),
    to: &(&Part, Vec<Option<usize>>),
    mut depth: usize,
    in_lanes: bool,
) -> bool {
    for (own, other) in from.1.iter().zip(&to.1) {
        if pairs.is_empty() || own != other {
            return pairs.is_empty() || own < other;
        }
        if own.is_none() {
            depth += 1;
            let distance = |least, most| pairs.at_distance(&from.0.rows[depth], &to.0.rows[depth], least, most);
            if !distance(None, Some(-1)).is_empty() {
                return false;
            }
            pairs = distance(Some(0), Some(0));
        }
    }
    !in_lanes || pairs.is_empty()
}

fn can_jam(graph: &Graph, rows: &[Aff], body: &Tree, in_lanes: bool) -> bool {
    let mut all = Vec::new();
    leaves(body, &[], &mut all);
    let depth = graph.parts[0].rows.len();
    let keeps = |edge: &Edge| {
        if !edge.orders() {
            return !in_lanes || edge.is_level(rows);
        }
        let carried = edge.within(rows, Some(1), None);
        let of = |part: usize| all.iter().filter(move |leaf| leaf.0.stmt == graph.stmt(part));
        let between =
            |from: &(&Part, _), to: &(&Part, _)| carried.intersect_domain(&from.0.domain).intersect_range(&to.0.domain);
        carried.is_empty()
            || of(edge.from).all(|from| of(edge.to).all(|to| body_keeps(between(from, to), from, to, depth, in_lanes)))
    };
    graph.edges.iter().all(keeps)
}

fn loops_in(body: &mut Tree) -> Vec<&mut Tree> {
    match body {
        Tree::Sequence(children) => children.iter_mut().filter(|child| child.has_loop()).collect(),
        Tree::Leaf(_) => Vec::new(),
        _ => vec![body],
    }
}

impl Scheduler<'_> {
    fn size(&self, graph: &Graph) -> usize {
        graph.parts.iter().map(|part| self.scop.stmts[part.stmt].body.len()).sum()
    }

    /// The width of vector code along these rows, if all parts suit it.
    pub(super) fn lanes(&self, graph: &Graph, rows: &[Aff]) -> Option<u32> {
        let bytes = |part: usize| {
            let (stmt, dim) = (&self.scop.stmts[graph.stmt(part)], rows::walked(graph, part, &rows[part])?);
            strides::suits_lanes(self.scop, stmt, dim).then(|| strides::lane_bytes(stmt))
        };
        let widest = graph.indices().map(bytes).try_fold(1, |widest, own| Some(own?.max(widest)))?;
        Some((self.target.vector_bytes / widest) as u32).filter(|&lanes| lanes >= 2)
    }

    /// A loop over the rows, in the best style that the dependences allow.
    pub(super) fn styled_loop(&mut self, graph: &Graph, lead: usize, rows: &[Aff], mut body: Tree) -> Tree {
        let (scop, mut style) = (self.scop, Style { threads: self.wants_threads(graph, rows), ..Style::default() });
        style.independent = graph.is_parallel(rows);
        let (id, size) = (graph.stmt(lead), self.size(graph));
        let dim = rows::walked(graph, lead, &rows[lead]);
        let Some(dim) = dim.filter(|_| !self.options.prints() && !body.any(&|node| matches!(node, Tree::Product(..))))
        else {
            return Tree::Loop(style, Box::new(body));
        };
        let has_lanes = body.any(&|node| matches!(node, Tree::Loop(style, _) if style.lanes.is_some()));
        let lanes = self
            .lanes(graph, rows)
            .filter(|_| !has_lanes && !body.any(&|node| matches!(node, Tree::Loop(style, _) if style.is_jammed())));
        let all_dims = |least: i64| {
            graph.free[lead].iter().map(|&own| (own, if own == dim { least } else { 2 })).collect::<Vec<_>>()
        };
        if let Some(lanes) = lanes.filter(|_| can_jam(graph, rows, &body, true)) {
            style.lanes = Some(lanes);
            if body.has_loop() {
                let copies = if size <= 12 { CHAINS } else { TERMS };
                style.copies = Some(copies);
                self.gains.push(Gain {
                    stmt: id,
                    what: format!("kept results in vector registers ({copies} x {lanes})"),
                    least: all_dims(8),
                    work: 512,
                });
            } else {
                style.copies = (size <= 8 && !self.is_tiled).then_some(2);
                self.notes.push("vectorized");
            }
            return Tree::Loop(style, Box::new(body));
        }
        let inner = loops_in(&mut body);
        let is_innermost = |inner: &&mut Tree| !inner.children()[0].has_loop();
        if inner.is_empty() || !inner.iter().all(is_innermost) {
            return Tree::Loop(style, Box::new(body));
        }
        // A scalar loop that carries a value waits for it; a vector loop that adds to memory waits for that.
        let inside = graph.inside(rows);
        let is_chain = |inner: &&mut Tree| {
            let carries = |part: &&Part| {
                let own = |edge: &&Edge| edge.orders() && edge.from == edge.to && inside.stmt(edge.from) == part.stmt;
                inside.edges.iter().any(|edge| own(&edge))
                    || inside.components().iter().any(|members| {
                        members.len() > 1 && members.iter().any(|&member| inside.stmt(member) == part.stmt)
                    })
            };
            matches!(inner, Tree::Loop(style, _) if style.lanes.is_none()) && inner.parts().iter().any(carries)
        };
        let in_loops = graph.indices().filter(|&part| graph.free[part].len() > 1);
        let is_light = in_loops.map(|part| &scop.stmts[graph.stmt(part)]).all(|stmt| {
            !stmt.has_control_flow()
                && stmt.body.iter().filter_map(|node| node.operation()).all(|operation| operation.speculatable)
        });
        let has_chain = inner.iter().any(is_chain) && is_light;
        let adds_to_memory = |part: usize| {
            let own = &scop.stmts[graph.stmt(part)];
            let is_updated = |write: crate::model::NodeId| {
                own.accesses().any(|(id, access)| {
                    own.body[id].is_read() && own.body[write].access().is_some_and(|cell| cell.has_cells_of(access))
                })
            };
            graph.free[part].len() == 2
                && rows::walked(graph, part, &rows[part]).is_some_and(|dim| strides::is_sum(scop, own, dim))
                && own.writes().into_iter().all(is_updated)
        };
        let has_sum = has_lanes && is_light && !graph.is_parallel(rows) && graph.indices().any(adds_to_memory);
        let wanted = if has_chain { CHAINS } else { TERMS };
        let copies = (1 << (LARGEST_BODY / size).max(1).ilog2()).min(wanted);
        if copies < 2 || !(has_chain || has_sum) {
            return Tree::Loop(style, Box::new(body));
        }
        let feeds_itself = graph.parts.len() == 1 && !graph.is_parallel(rows);
        let what = match can_jam(graph, rows, &body, false) {
            true if has_chain && feeds_itself && skew(graph, rows, &mut body) => "ran rows as a wavefront",
            true if has_chain => "interleaved dependence chains",
            true => "unrolled and jammed a sum",
            false if has_chain && skew(graph, rows, &mut body) => "ran rows as a wavefront",
            false => return Tree::Loop(style, Box::new(body)),
        };
        for inner in loops_in(&mut body) {
            if let Tree::Loop(style, _) = inner {
                style.copies = None;
            }
        }
        style.copies = Some(copies);
        // Integer chains are quick, so the ends of a wavefront weigh more.
        let has_floats = scop.stmts[id].body.iter().any(|node| matches!(node.ty.kind, TypeKind::Float(_)));
        let inner_length = match (has_chain, has_floats) {
            (false, _) => 16,
            (true, true) => 48,
            (true, false) => 256,
        };
        let least =
            graph.free[lead].iter().map(|&own| (own, if own == dim { copies.into() } else { inner_length })).collect();
        self.gains.push(Gain { stmt: id, what: format!("{what} ({copies} at a time)"), least, work: 0 });
        Tree::Loop(style, Box::new(body))
    }
}

/// Makes each iteration of the loop around `body` trail the one before, far enough to run beside it.
fn skew(graph: &Graph, rows: &[Aff], body: &mut Tree) -> bool {
    fn lean(tree: &mut Tree, depth: usize, factor: i128) {
        if let Tree::Leaf(part) = tree {
            part.rows[depth + 1] = part.rows[depth + 1].add(&part.rows[depth].scale(factor));
        }
        tree.children_mut().iter_mut().for_each(|child| lean(child, depth, factor));
    }
    let leaning = |factor| {
        let mut tree = body.clone();
        loops_in(&mut tree).into_iter().for_each(|inner| lean(inner, graph.parts[0].rows.len(), factor));
        tree
    };
    // One step more than the dependences need leaves the copies of an iteration independent.
    let Some(factor) = (0..=STEEPEST_SKEW).find(|&factor| can_jam(graph, rows, &leaning(factor), false)) else {
        return false;
    };
    let steeper = leaning(factor + 1);
    can_jam(graph, rows, &steeper, false).then(|| *body = steeper).is_some()
}
