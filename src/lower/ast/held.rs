//! Finds, for each loop that may hold results, their cells in terms of the loops around it.

use super::{Ast, Loop, Points};
use crate::isl::{Dim, Map, Set};
use crate::loops::Expr;
use crate::model::{AccessRef, Scop, Tree};

/// A cell that stays in a slot while a loop runs.
pub struct Held {
    pub write: AccessRef,
    pub subscripts: Vec<Expr>,
    /// Otherwise the loop leaves the cell alone, and it may not exist.
    pub when: Expr,
}

/// What is known on the way to a node.
#[derive(Clone)]
struct Way<'a> {
    /// The values of the variables.
    points: Set,
    /// How many loops isl has written on it.
    loops: usize,
    /// The writes that one of those holds.
    held: Vec<AccessRef>,
    reader: &'a Points<'a>,
}

pub fn find(scop: &Scop, tree: &Tree, ast: &mut Ast) {
    if !tree.has_style(|style| !style.held.is_empty()) {
        return;
    }
    let depth = ast.loops().map(|own| own.depth + 1).max().unwrap_or(0);
    let reader = Points { scop, space: scop.space(depth), dims: (0..depth).collect() };
    let start = Way { points: Set::universe(&reader.space), loops: 0, held: Vec::new(), reader: &reader };
    find_within(&tree.preorder(), ast, start);
}

fn find_within(nodes: &[&Tree], ast: &mut Ast, mut way: Way) {
    let is_open = |write: &AccessRef| !way.held.contains(write);
    if !ast.loops().any(|own| own.style.held.iter().any(is_open)) {
        return;
    }
    match ast {
        Ast::For(own) => {
            // A loop that isl has dropped has no variable to name the cell by.
            if way.loops == own.depth {
                hold_in(nodes[own.node], own, &mut way);
            }
            way.points = way.points.intersect(&way.reader.iterations(own));
            way.loops += 1;
        }
        Ast::If(condition, branches) => {
            let holds = way.reader.holds(condition);
            find_within(nodes, &mut branches[0], Way { points: way.points.intersect(&holds), ..way.clone() });
            return find_within(nodes, &mut branches[1], way);
        }
        _ => {}
    }
    ast.children_mut().iter_mut().for_each(|child| find_within(nodes, child, way.clone()));
}

fn hold_in(node: &Tree, own: &mut Loop, way: &mut Way) {
    let (scop, known) = (way.reader.scop, way.points.with_rank(own.depth));
    let known = known.intersect_params(&crate::model::small_context(&scop.context));
    let variables: Vec<Expr> = (0..own.depth).map(Expr::var).collect();
    for &write in &own.style.held {
        let makes_it = |body: &Ast| body.runs().any(|run| run.stmt == write.stmt);
        // Lanes would share the slot, though only one of them can have an instance.
        let is_in_lanes = own.body.loops().any(|inner| inner.style.lanes.is_some() && makes_it(&inner.body));
        if way.held.contains(&write) || !makes_it(&own.body) || is_in_lanes {
            continue;
        }
        let cells = cells_by_iteration(scop, node, write, own.depth);
        let iterations = cells.domain().coalesce();
        let subscripts = cells.lexmin().functions().into_iter().map(|subscript| subscript.gist(&iterations).coalesce());
        own.held.push(Held {
            write,
            subscripts: subscripts.map(|subscript| Expr::of_function(scop, &subscript, &variables)).collect(),
            when: Expr::of_set(scop, &iterations, &known, &variables),
        });
        way.held.push(write);
    }
}

/// `{ iteration of the loops around the node -> cell }`
fn cells_by_iteration(scop: &Scop, node: &Tree, write: AccessRef, depth: usize) -> Map {
    let parts = node.parts().into_iter().filter(|part| part.stmt == write.stmt);
    let iterations = parts.map(|part| part.placement().project_out(Dim::Out, depth, part.rows.len() - depth));
    let iterations =
        iterations.reduce(|all, more| all.union(&more)).expect("a loop holds the results of its own parts");
    iterations.reverse().then(&scop.relation(write)).coalesce()
}
