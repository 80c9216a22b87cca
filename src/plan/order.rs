//! Whether a tree keeps the dependences. It errs on the side of no, so that the check in `legality`,
//! which shares nothing with it, accepts whatever it does: any two iterations of a jammed loop count
//! as running together, however far apart they are.

use super::graph::{Edge, Graph};
use super::product;
use crate::isl::{Aff, Map};
use crate::model::{Part, Scop, Style, Tree};

/// Whether a whole tree is legal. `model` is the graph of the whole model.
pub fn keeps_dependences(scop: &Scop, model: &Graph, tree: &Tree) -> bool {
    keeps(scop, &model.of_leaves(tree), tree)
}

/// The parts of the graph are the leaves of the tree, from left to right.
fn keeps(scop: &Scop, graph: &Graph, tree: &Tree) -> bool {
    match tree {
        Tree::Leaf(_) => graph.edges.is_empty(),
        Tree::Product(_, shape) => product::is_legal(scop, graph, shape),
        Tree::Sequence(nodes) => {
            let members = leaves_by_node(nodes);
            let node_of = |leaf: usize| members.iter().position(|own| own.contains(&leaf));
            graph.ordering_edges().all(|edge| node_of(edge.from) <= node_of(edge.to))
                && nodes.iter().zip(&members).all(|(node, own)| keeps(scop, &graph.subgraph(own), node))
        }
        Tree::Loop(style, body) => {
            let rows = rows_at(body, graph.depth());
            graph.allows(&rows)
                && (!style.threads || graph.is_parallel(&rows))
                && (!style.is_jammed() || can_run_together(graph, &rows, tree))
                && keeps(scop, &graph.inside(&rows), body)
        }
    }
}

/// Sets [`Style::independent`] on each jammed loop of a whole tree.
pub fn mark_independent_loops(model: &Graph, tree: &mut Tree) {
    if tree.has_style(Style::is_jammed) {
        mark(&model.of_leaves(tree), tree);
    }
}

fn mark(graph: &Graph, tree: &mut Tree) {
    match tree {
        Tree::Leaf(_) | Tree::Product(..) => {}
        Tree::Sequence(nodes) => {
            let members = leaves_by_node(nodes);
            for (node, own) in nodes.iter_mut().zip(&members).filter(|(node, _)| node.has_style(Style::is_jammed)) {
                mark(&graph.subgraph(own), node);
            }
        }
        Tree::Loop(style, body) => {
            let rows = rows_at(body, graph.depth());
            style.independent = style.is_jammed() && graph.is_parallel(&rows);
            if body.has_style(Style::is_jammed) {
                mark(&graph.inside(&rows), body);
            }
        }
    }
}

pub(super) fn rows_at(body: &Tree, depth: usize) -> Vec<Aff> {
    body.parts().into_iter().map(|part| part.rows[depth].clone()).collect()
}

pub(super) fn leaves_by_node(nodes: &[Tree]) -> Vec<Vec<usize>> {
    let mut numbers = 0..;
    nodes.iter().map(|node| numbers.by_ref().take(node.parts().len()).collect()).collect()
}

/// A leaf of a jammed loop.
struct Leaf<'t> {
    /// From left to right.
    place: usize,
    part: &'t Part,
    /// The loops between the jammed one and the leaf, each known by the address of its style.
    loops: Vec<&'t Style>,
}

fn collect_leaves<'t>(tree: &'t Tree, loops: &[&'t Style], leaves: &mut Vec<Leaf<'t>>) {
    match tree {
        Tree::Leaf(part) | Tree::Product(part, _) => {
            leaves.push(Leaf { place: leaves.len(), part, loops: loops.to_vec() });
        }
        Tree::Loop(style, body) => collect_leaves(body, &[loops, &[style]].concat(), leaves),
        Tree::Sequence(nodes) => nodes.iter().for_each(|node| collect_leaves(node, loops, leaves)),
    }
}

/// Whether the iterations of `jammed`, the loop over `rows` around the parts of the graph, can go
/// through its body together. The body alone must then keep the pairs that the loop carries in order.
/// The body may have split the parts further.
pub fn can_run_together(graph: &Graph, rows: &[Aff], jammed: &Tree) -> bool {
    let Tree::Loop(style, body) = jammed else { return false };
    let in_lanes = style.lanes.is_some();
    let mut leaves = Vec::new();
    collect_leaves(body, &[], &mut leaves);
    graph.edges.iter().all(|edge| match edge.orders() {
        true => body_keeps_edge(graph, edge, &edge.within(rows, Some(1), None), &leaves, in_lanes),
        // Copies update a cell one after another, and lanes all at once.
        false => !in_lanes || edge.is_level(rows),
    })
}

fn body_keeps_edge(graph: &Graph, edge: &Edge, carried: &Map, leaves: &[Leaf], in_lanes: bool) -> bool {
    if carried.is_empty() {
        return true;
    }
    for from in leaves.iter().filter(|leaf| leaf.part.stmt == graph.stmt(edge.from)) {
        for to in leaves.iter().filter(|leaf| leaf.part.stmt == graph.stmt(edge.to)) {
            let pairs = carried.intersect_domain(&from.part.domain).intersect_range(&to.part.domain);
            if !body_keeps_pairs(pairs, from, to, graph.depth(), in_lanes) {
                return false;
            }
        }
    }
    true
}

/// Follows pairs down the loops that hold both ends. A plain loop settles those that it runs in
/// different iterations. A jammed one settles none, since those iterations may run together too.
fn body_keeps_pairs(mut pairs: Map, from: &Leaf, to: &Leaf, depth: usize, in_lanes: bool) -> bool {
    let common_loops = from.loops.iter().zip(&to.loops).take_while(|(own, other)| std::ptr::eq(**own, **other));
    for ((style, _), level) in common_loops.zip(depth + 1..) {
        if pairs.is_empty() {
            return true;
        }
        let (first, second) = (&from.part.rows[level], &to.part.rows[level]);
        if !pairs.at_distance(first, second, None, Some(-1)).is_empty() {
            return false;
        }
        if !style.is_jammed() {
            pairs = pairs.at_distance(first, second, Some(0), Some(0));
        }
    }
    // At one leaf, copies run one after another, but lanes do not.
    from.place < to.place || (from.place == to.place && !in_lanes) || pairs.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transform::Step;
    use crate::transform::testing::Example;

    fn is_legal(example: &Example, steps: &[Step]) -> bool {
        keeps_dependences(&example.scop, &Graph::of(&example.scop), &example.nest_after(steps).unwrap().tree)
    }

    fn recurrence(source: &str) -> Example {
        Example::new(&format!(
            "params n\n array A[n, n]\n S[i, j] at 0 0 0 : 0 < i < n and 0 < j < n\n A[i, j] = f(A[{source}])"
        ))
    }

    #[test]
    fn a_pair_that_leans_back_needs_a_skew_to_be_jammed() {
        let example = recurrence("i - 1, j + 1");
        let jam = Step::Jam { at: example.at("S", 0), copies: 4 };
        let skew = Step::Skew { at: example.at("S", 1), by_depth: 0, factor: 1 };
        assert!(!is_legal(&example, &[Step::Interchange(example.axis(0, "S: j"))]));
        assert!(!is_legal(&example, std::slice::from_ref(&jam)));
        assert!(is_legal(&example, &[skew, jam]));
    }

    #[test]
    fn copies_keep_a_pair_at_one_leaf_and_lanes_and_threads_do_not() {
        let example = recurrence("i - 1, j");
        assert!(is_legal(&example, &[Step::Jam { at: example.at("S", 0), copies: 4 }]));
        assert!(!is_legal(&example, &[Step::Lanes { at: example.at("S", 0), count: 4 }]));
        assert!(!is_legal(&example, &[Step::Threads(example.at("S", 0))]));
        assert!(is_legal(&example, &[Step::Threads(example.at("S", 1))]));
    }

    #[test]
    fn inner_lanes_do_not_settle_what_outer_copies_carry() {
        let example = Example::new(
            "params n\n array A[n, n], B[n, n]
             S[i, j] at 0 0 0 : 0 < i < n and 0 < j < n\n A[i, j] = f(B[i - 1, j - 1])
             T[i, j] at 0 0 1 : 0 < i < n and 0 < j < n\n B[i, j] = 1",
        );
        let jam = Step::Jam { at: example.at("S", 0), copies: 4 };
        let lanes = Step::Lanes { at: example.at("S", 1), count: 4 };
        assert!(is_legal(&example, std::slice::from_ref(&jam)) && is_legal(&example, std::slice::from_ref(&lanes)));
        assert!(!is_legal(&example, &[lanes, jam]));
    }

    #[test]
    fn only_a_loop_without_dependences_is_independent() {
        let example = recurrence("i - 1, j");
        let steps = [0, 1].map(|depth| Step::Jam { at: example.at("S", depth), copies: 2 });
        let mut tree = example.nest_after(&steps).unwrap().tree;
        mark_independent_loops(&Graph::of(&example.scop), &mut tree);
        let Tree::Loop(outer, body) = &tree else { panic!("the outer loop is gone") };
        assert!(!outer.independent && body.has_style(|inner| inner.independent));
    }
}
