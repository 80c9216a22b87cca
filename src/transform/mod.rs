//! Transformations of a schedule tree, one in each file.
//!
//! Each is a pure function from tree to tree, and takes any tree that the others make. It refuses
//! only a request that has no meaning there (a [`Misfit`]). Whether the result keeps the dependences,
//! and whether it is any faster, is for `plan` to say.
//!
//! A *row* is the function from the instances of a part to the iterations of one loop around it.

mod collapse;
mod distribute;
mod fold;
mod fuse;
mod hold;
mod interchange;
mod jam;
mod lane_sum;
mod lanes;
mod pack;
mod peel;
mod print;
mod site;
mod skew;
mod split;
#[cfg(test)]
pub(crate) mod testing;
mod threads;
mod tile;

pub use collapse::Span;
pub use fold::{Folding, folding};
pub use peel::{WideLoops, cases_to_peel};
pub use print::{function_text, outline};
pub use site::{Axis, LoopAt, Site};

use crate::isl::Set;
use crate::model::{ArrayId, ArrayKind, LaneSum, PartId, Product, Scop, Tree};
use std::borrow::Cow;
use std::fmt;

/// One transformation, with its arguments.
#[derive(Clone)]
pub enum Step {
    Distribute { depth: usize, groups: Vec<Vec<PartId>> },
    Interchange(Axis),
    Fuse(Axis),
    Tile { axis: Axis, size: i64 },
    Skew { at: LoopAt, by_depth: usize, factor: i64 },
    Split { part: PartId, chosen: Set, piece: usize },
    Collapse { part: PartId, depth: usize },
    Jam { at: LoopAt, copies: u32 },
    Lanes { at: LoopAt, count: u32 },
    LaneSum { at: LoopAt, sum: LaneSum },
    Threads(LoopAt),
    Pack { part: PartId, depth: usize, product: Box<Product> },
    Fold { buffer: ArrayId, folding: Folding },
    Hold,
    Peel { most_pieces: usize },
}

/// Why a step has no meaning on a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    NoSuchPart,
    NoSuchLoop,
    NotNeighbours,
    NotOneNest,
    NotOneSum,
    NameTaken,
    SeveralInstances,
    BadCount,
    NestedLanes,
    NestedThreads,
    JammedThreads,
    JammedProduct,
    NotABuffer,
}

/// A model and the order in which it runs. Only the folding of a buffer changes the model.
#[derive(Clone)]
pub struct Nest<'a> {
    pub scop: Cow<'a, Scop>,
    pub tree: Tree,
}

impl<'a> Nest<'a> {
    pub fn in_source_order(scop: &'a Scop) -> Nest<'a> {
        Nest { scop: Cow::Borrowed(scop), tree: Tree::original(scop) }
    }
}

impl Step {
    pub fn apply<'a>(&self, nest: &Nest<'a>) -> Result<Nest<'a>, Misfit> {
        let (mut scop, tree) = (nest.scop.clone(), &nest.tree);
        let tree = match self {
            Step::Distribute { depth, groups } => distribute::distribute(tree, *depth, groups)?,
            Step::Interchange(axis) => interchange::interchange(tree, axis)?,
            Step::Fuse(axis) => fuse::fuse(tree, axis)?,
            Step::Tile { axis, size } => tile::tile(tree, axis, *size)?,
            Step::Skew { at, by_depth, factor } => skew::skew(tree, *at, *by_depth, *factor)?,
            Step::Split { part, chosen, piece } => split::split(tree, *part, chosen, *piece)?,
            Step::Collapse { part, depth } => collapse::collapse(tree, *part, *depth)?,
            Step::Jam { at, copies } => jam::jam(tree, *at, *copies)?,
            Step::Lanes { at, count } => lanes::lanes(tree, *at, *count)?,
            Step::LaneSum { at, sum } => lane_sum::lane_sum(tree, *at, *sum)?,
            Step::Threads(at) => threads::threads(tree, *at)?,
            Step::Pack { part, depth, product } => pack::pack(tree, *part, *depth, product)?,
            Step::Hold => hold::hold(&scop, tree),
            Step::Peel { most_pieces } => peel::peel(&scop, tree, *most_pieces),
            Step::Fold { buffer, folding } => {
                let ArrayKind::Buffer { folded, period } = &mut scop.to_mut().arrays[*buffer].kind else {
                    return Err(Misfit::NotABuffer);
                };
                (*folded, *period) = (folding.folded.clone(), folding.period);
                tree.clone()
            }
        };
        check_nesting(&tree)?;
        Ok(Nest { scop, tree })
    }
}

/// Some styles have no meaning inside others, whichever step has put them there.
fn check_nesting(tree: &Tree) -> Result<(), Misfit> {
    if let Tree::Loop(style, body) = tree {
        if style.lanes.is_some() && body.has_style(|inner| inner.lanes.is_some()) {
            return Err(Misfit::NestedLanes);
        }
        if style.is_jammed() && body.has_product() {
            return Err(Misfit::JammedProduct);
        }
        if style.is_jammed() && body.any(&threads::has_threads) {
            return Err(Misfit::JammedThreads);
        }
        if style.threads && body.any(&threads::has_threads) {
            return Err(Misfit::NestedThreads);
        }
    }
    tree.children().iter().try_for_each(check_nesting)
}

impl fmt::Display for Misfit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Misfit::NoSuchPart => "the tree has no such part",
            Misfit::NoSuchLoop => "there is no such loop around the part",
            Misfit::NotNeighbours => "the parts do not fill neighbouring nodes of one body",
            Misfit::NotOneNest => "the parts are not in one nest",
            Misfit::NotOneSum => "the loop holds more than the sum",
            Misfit::NameTaken => "another part has that name",
            Misfit::SeveralInstances => "the outer loops leave several instances",
            Misfit::BadCount => "the size or count is too small",
            Misfit::NestedLanes => "lanes cannot hold other lanes",
            Misfit::NestedThreads => "threads cannot hold other threads",
            Misfit::JammedThreads => "jammed iterations cannot hold threads",
            Misfit::JammedProduct => "jammed iterations cannot hold a packed product",
            Misfit::NotABuffer => "only a buffer can be folded",
        })
    }
}
