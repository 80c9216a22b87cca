//! Gives a web a buffer, with a cell for each iteration of the loops in which it is private, so
//! that it no longer ties those iterations to their order.

use super::{Ties, Web, interference, members_of};
use crate::isl::Aff;
use crate::model::{Access, Array, ArrayId, ArrayKind, Poly, Scop};
use crate::simplify::{dead, inner_scalars};

pub fn expand(scop: &mut Scop, apart: &[ArrayId]) {
    let mut has_merged_scalars = false;
    for seed in inner_scalars(scop) {
        let has_moved = scop.accesses_to(seed).is_empty();
        if has_moved {
            continue;
        }
        // The largest web first.
        let mut choices = vec![
            members_of(scop, seed, Ties::CopiesAndUpdates, apart),
            members_of(scop, seed, Ties::Copies, apart),
            vec![seed],
        ];
        choices.dedup();
        for members in choices {
            if let Some(expanded) = with_buffer(scop, seed, &members) {
                *scop = expanded;
                has_merged_scalars |= members.len() > 1;
                break;
            }
        }
    }
    if has_merged_scalars {
        dead::drop_idle_writes(scop);
    }
}

/// The model with `members` in one new buffer, if some loop keeps them private and they fit together.
fn with_buffer(scop: &Scop, seed: ArrayId, members: &[ArrayId]) -> Option<Scop> {
    let web = Web::of(scop, members);
    let depth = web.private_depth(scop);
    if depth == 0 {
        return None;
    }
    let mut grown = scop.clone();
    let buffer = new_buffer(&mut grown, seed, depth);
    let counters = (0..depth).map(|dim| Aff::var(&scop.space(depth), dim).to_pw()).collect();
    let moved = web.moved(&grown, &Access { subscripts: Some(counters), ..Access::scalar(buffer) }, depth);
    (members.len() == 1 || interference::fits(&web, &moved, buffer)).then_some(moved)
}

/// Adds a buffer with the name and the type of cell of another array.
pub fn new_buffer(scop: &mut Scop, like: ArrayId, rank: usize) -> ArrayId {
    let Array { name, element, .. } = &scop.arrays[like];
    scop.arrays.push(Array {
        name: format!("{name}_buffer"),
        kind: ArrayKind::Buffer { folded: vec![None; rank], period: None },
        element: *element,
        strides: vec![Poly::constant(0); rank],
    });
    ArrayId(scop.arrays.len() - 1)
}
