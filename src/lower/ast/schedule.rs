//! A tree in isl's terms, for its AST generator or for people.

use super::fillers;
use crate::isl::{Aff, MultiAff, Schedule, Set, UnionSet};
use crate::model::{Part, Product, Scop, Tree};

/// A schedule, and for each of its leaves the rows of the loops that are still to go around it.
type Partial = (Schedule, Vec<Vec<Aff>>);

fn leaf(name: &str, domain: &Set, rows: &[Aff]) -> Partial {
    let named = domain.named(name);
    let plain = MultiAff::prefix(&named.space(), &domain.space());
    let rows = rows.iter().map(|row| row.pullback(&plain)).collect();
    (Schedule::from_domain(&UnionSet::empty(&domain.space().params()).add_set(&named)), vec![rows])
}

fn one_after_another((first, rows): Partial, (next, more): Partial) -> Partial {
    (first.sequence(&next), [rows, more].concat())
}

fn wrap(scop: &Scop, (inner, mut rows): Partial, separate: bool, mark: &str) -> Partial {
    let own: Vec<Aff> = rows.iter_mut().filter_map(Vec::pop).collect();
    (inner.inside_loop(&scop.context.space(), &own, separate, mark), rows)
}

/// `label` gives the name of each leaf and the mark of each loop. The [`fillers`] of the `filled`
/// loops have the names of those.
fn convert<'t>(
    scop: &Scop,
    tree: &'t Tree,
    label: &mut dyn FnMut(&'t Tree) -> String,
    product: &dyn Fn(&str, &Part, &Product) -> Partial,
    filled: &[&Tree],
) -> Partial {
    let own = label(tree);
    match tree {
        Tree::Leaf(part) => leaf(&own, &part.domain, &part.rows),
        Tree::Product(part, shape) => product(&own, part, shape),
        Tree::Sequence(children) => {
            let all = children.iter().map(|child| convert(scop, child, label, product, filled));
            let joined = all.reduce(one_after_another);
            joined.unwrap_or_else(|| (Schedule::from_domain(&UnionSet::empty(&scop.context.space())), Vec::new()))
        }
        Tree::Loop(style, body) => {
            let mut inner = convert(scop, body, label, product, filled);
            if filled.iter().any(|&own| std::ptr::eq(own, tree))
                && let Some(iterations) = fillers::iterations(body, inner.1[0].len())
            {
                inner = one_after_another(leaf(&own, &iterations, &coordinates(&iterations)), inner);
            }
            wrap(scop, inner, style.separate, &own)
        }
    }
}

fn coordinates(points: &Set) -> Vec<Aff> {
    (0..points.rank()).map(|dim| Aff::var(&points.space(), dim)).collect()
}

/// Its leaves and marks are indices into `nodes`. A whole product is one instance.
pub fn numbered<'t>(scop: &Scop, tree: &'t Tree, nodes: &mut Vec<&'t Tree>) -> Schedule {
    let mut number = |node| {
        nodes.push(node);
        (nodes.len() - 1).to_string()
    };
    let whole = |name: &str, part: &Part, _: &Product| {
        let outer = part.placement().range().coalesce();
        leaf(name, &outer, &coordinates(&outer))
    };
    convert(scop, tree, &mut number, &whole, &fillers::loops_to_fill(tree)).0
}

/// In isl's YAML. The parts of a statement that has been split are numbered.
pub fn schedule_text(scop: &Scop, tree: &Tree) -> String {
    let parts = tree.parts();
    let mut describe = |node: &Tree| match node {
        Tree::Leaf(part) | Tree::Product(part, _) => {
            let siblings: Vec<&Part> = parts.iter().copied().filter(|other| other.stmt == part.stmt).collect();
            let number = siblings.iter().position(|&other| std::ptr::eq(other, part)).filter(|_| siblings.len() > 1);
            scop.stmts[part.stmt].name.clone() + &number.map_or(String::new(), |number| format!(".{number}"))
        }
        Tree::Loop(style, _) => style.notes().join(", "),
        Tree::Sequence(_) => String::new(),
    };
    let opened = |name: &str, part: &Part, product: &Product| {
        let dims = [&[product.row, product.column][..], &product.sums].concat();
        let part = dims.iter().fold(part.clone(), |part, &dim| part.with_row(&Aff::var(&part.domain.space(), dim)));
        let around = |inner, level| wrap(scop, inner, false, if level == 0 { "packed product" } else { "" });
        (0..dims.len()).rev().fold(leaf(name, &part.domain, &part.rows), around)
    };
    convert(scop, tree, &mut describe, &opened, &[]).0.to_yaml()
}
