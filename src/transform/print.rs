//! Steps and trees as text.

use super::{Axis, LoopAt, Step};
use crate::isl::{Aff, Set};
use crate::model::{Part, PartId, Product, Scop, Style, Tree};

impl Step {
    /// One line, in which a statement is known by its name and a loop by its depth.
    pub fn text(&self, scop: &Scop) -> String {
        match self {
            Step::Distribute { depth, groups } => {
                let groups: Vec<String> = groups.iter().map(|group| names(scop, group)).collect();
                format!("distribute at depth {depth}: {}", groups.join(" | "))
            }
            Step::Interchange(axis) => format!("interchange {}", axis_text(scop, axis)),
            Step::Fuse(axis) => format!("fuse {}", axis_text(scop, axis)),
            Step::Tile { axis, size } => format!("tile by {size} {}", axis_text(scop, axis)),
            Step::Skew { at, by_depth, factor } => {
                format!("skew {} by {factor} times loop {by_depth}", loop_text(scop, *at))
            }
            Step::Split { part, chosen, piece } => {
                let new = name(scop, PartId { piece: *piece, ..*part });
                format!("split {new} off {}: {}", name(scop, *part), set_text(chosen))
            }
            Step::Collapse { part, depth } => format!("collapse {} at depth {depth}", name(scop, *part)),
            Step::Jam { at, copies: 1 } => format!("unjam {}", loop_text(scop, *at)),
            Step::Jam { at, copies } => format!("jam {} in {copies} copies", loop_text(scop, *at)),
            Step::Lanes { at, count: 1 } => format!("take the lanes from {}", loop_text(scop, *at)),
            Step::Lanes { at, count } => format!("vectorize {} in {count} lanes", loop_text(scop, *at)),
            Step::LaneSum { at, sum } => format!("add {} terms at a time in {}", sum.terms, loop_text(scop, *at)),
            Step::Threads(at) => format!("share {} among threads", loop_text(scop, *at)),
            Step::Pack { part, depth, product } => {
                format!("pack {} at depth {depth}: {}", name(scop, *part), product_text(product))
            }
            Step::Fold { buffer, folding } => {
                let each = |depth: &Option<usize>| depth.map_or("*".to_owned(), |depth| format!("loop {depth}"));
                let mut dimensions: Vec<String> = folding.folded.iter().map(each).collect();
                if let Some(period) = folding.period {
                    dimensions[period.dim] = format!("loop {} modulo {}", period.depth, period.count);
                }
                format!("fold {}[{}]", scop.arrays[*buffer].name, dimensions.join(", "))
            }
            Step::Hold => "hold results in registers".to_owned(),
            Step::Peel { .. } => "peel the edges off loops".to_owned(),
        }
    }
}

/// A tree on one line, with the rows of each part: `for { for (4 lanes) { S[j, i]; T[j, i] } }`.
pub fn outline(scop: &Scop, tree: &Tree) -> String {
    match tree {
        Tree::Sequence(nodes) => nodes.iter().map(|node| outline(scop, node)).collect::<Vec<_>>().join("; "),
        Tree::Loop(style, body) => format!("for {}{{ {} }}", style_text(scop, style), outline(scop, body)),
        Tree::Leaf(part) => part_text(scop, part),
        Tree::Product(part, product) if product.threads => format!("product (threads) {}", part_text(scop, part)),
        Tree::Product(part, _) => format!("product {}", part_text(scop, part)),
    }
}

fn style_text(scop: &Scop, style: &Style) -> String {
    let mut notes = style.notes();
    if style.separate {
        notes.push("separate".to_owned());
    }
    notes.extend(style.held.iter().map(|&write| format!("holds {}", scop.arrays[scop.access(write).array].name)));
    if notes.is_empty() { String::new() } else { format!("({}) ", notes.join(", ")) }
}

fn name(scop: &Scop, part: PartId) -> String {
    match part.piece {
        0 => scop.stmts[part.stmt].name.clone(),
        piece => format!("{}.{piece}", scop.stmts[part.stmt].name),
    }
}

fn names(scop: &Scop, parts: &[PartId]) -> String {
    parts.iter().map(|&part| name(scop, part)).collect::<Vec<_>>().join(", ")
}

fn part_text(scop: &Scop, part: &Part) -> String {
    format!("{}[{}]", name(scop, part.id()), part.rows.iter().map(function_text).collect::<Vec<_>>().join(", "))
}

fn loop_text(scop: &Scop, at: LoopAt) -> String {
    format!("loop {} of {}", at.depth, name(scop, at.part))
}

fn axis_text(scop: &Scop, axis: &Axis) -> String {
    let rows = axis.rows.iter().map(|(part, row)| format!("{} along {}", name(scop, *part), function_text(row)));
    format!("at depth {}: {}", axis.depth, rows.collect::<Vec<_>>().join(", "))
}

fn product_text(product: &Product) -> String {
    let Product { tile_rows, block_rows, block_columns, block_sums, .. } = product;
    let tile_columns = product.lanes * product.tile_vectors;
    format!("tiles of {tile_rows} x {tile_columns} in blocks of {block_rows} x {block_columns} x {block_sums}")
}

/// The `i + 1` of isl's `[n] -> { [i] -> [(i + 1)] }`.
pub fn function_text(row: &Aff) -> String {
    let text = row.to_string();
    let value = text.rsplit_once("[(").and_then(|(_, value)| value.strip_suffix(")] }"));
    value.unwrap_or(&text).to_owned()
}

/// Without the list of parameters.
fn set_text(set: &Set) -> String {
    let text = set.to_string();
    text.find('{').map_or(text.as_str(), |start| &text[start..]).to_owned()
}
