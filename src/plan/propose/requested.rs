//! Tiles of the sizes that the user gave, on the band that isl's scheduler finds.

use super::{Context, Proposal};
use crate::isl::{Aff, Dim, Schedule, UnionMap, UnionSet};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::tuning;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    let (lead, given) = (context.lead(graph), &context.options.tile_sizes);
    if given.is_empty() || context.is_tiled || graph.free[lead].len() < 2 {
        return None;
    }
    let band = permutable_band(context, graph)?;
    if band.len() < 2 || !band.iter().all(|rows| graph.allows(rows)) {
        return None;
    }
    let size = |level: usize| given.get(level).map_or(tuning::REQUESTED_TILE_ITERATIONS, |&size| size as i64);
    let sizes: Vec<i64> = (0..band.len()).map(size).collect();
    let (mut proposal, mut tile) = (Proposal::default(), graph.clone());
    for (rows, &size) in band.iter().zip(&sizes) {
        tile = proposal.tile(context, &tile, rows, size);
    }
    proposal.rest.push(tile);
    proposal.gains.push(Gain::even(graph.stmt(lead), Change::RequestedTiles { sizes }, &[], 0, 0));
    Some(proposal)
}

/// The rows of each loop of the outermost band.
fn permutable_band(context: &Context, graph: &Graph) -> Option<Vec<Vec<Aff>>> {
    let params = context.scop.context.space();
    let name = |part: usize| format!("P{part}");
    let (mut domain, mut validity) = (UnionSet::empty(&params), UnionMap::empty(&params));
    for part in graph.indices() {
        domain = domain.add_set(&graph.parts[part].domain.named(&name(part)));
    }
    for edge in graph.ordering_edges() {
        validity = validity.add_map(&edge.pairs.named(Dim::In, &name(edge.from)).named(Dim::Out, &name(edge.to)));
    }
    let found = Schedule::outer_band(&domain, &validity)?;
    let mut band: Vec<Vec<Aff>> = Vec::new();
    for part in graph.indices() {
        let own = found.iter().find(|rows| rows.space().name(Dim::In) == name(part))?.unnamed(Dim::In).functions();
        band.resize(own.len(), Vec::new());
        for (rows, function) in band.iter_mut().zip(own) {
            rows.push(function.affine_on(&graph.parts[part].domain)?);
        }
    }
    Some(band)
}
