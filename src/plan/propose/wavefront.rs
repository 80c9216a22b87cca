//! Where neither of two loops is parallel, the tiles on one diagonal are.

use super::{Context, Proposal};
use crate::isl::Aff;
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::rows;
use crate::plan::tuning::{self, Threshold};
use crate::transform::{Axis, Step};
use std::slice::from_ref;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    let [free] = &graph.free[..] else { return None };
    let &[outer, inner] = &free[..] else { return None };
    if !context.may_tile() || !context.may_use_threads() {
        return None;
    }
    let [down, along] = [outer, inner].map(|dim| rows::forwards(context.stmt(graph, 0), dim));
    let is_forward = |row: &Aff| graph.edges.iter().all(|edge| !edge.goes_back(from_ref(row)));
    if graph.is_parallel(from_ref(&down)) || graph.is_parallel(from_ref(&along)) || !is_forward(&down) {
        return None;
    }
    let along = (0..=tuning::STEEPEST_TILE_SKEW).map(|skew| along.add(&down.scale(skew.into()))).find(is_forward)?;

    let (rows, columns) = (tuning::WAVEFRONT_ROWS, tuning::WAVEFRONT_COLUMNS);
    let diagonal = graph.inside(&[down.floor_div(rows).add(&along.floor_div(columns))]);
    let tile = diagonal.inside(&[down.floor_div(rows)]);
    let steps = vec![
        Step::Tile { axis: graph.axis(&[along]), size: columns },
        Step::Tile { axis: Axis { depth: diagonal.depth(), ..graph.axis(&[down]) }, size: rows },
        Step::Skew { at: graph.next_loop(), by_depth: diagonal.depth(), factor: 1 },
    ];
    let least = Threshold { along: tuning::LEAST_BLOCKS * rows, across: tuning::LEAST_BLOCKS * columns, work: 0 };
    let gain = Gain::along(graph.stmt(0), Change::WavefrontTiles { rows, columns }, free, outer, least);
    Some(Proposal { steps, rest: vec![tile], tiles: true, gains: vec![gain], parallel: vec![diagonal.next_loop()] })
}
