//! Cuts a triangular recurrence into blocks. In each, the bulk of the heavy statement has plain
//! bounds and depends on nothing in the block but a thin fringe, so it gets a nest of its own.

use super::{Context, Proposal, packing};
use crate::isl::{Aff, Set};
use crate::model::Product;
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::rows;
use crate::plan::strides::{self, Stride};
use crate::plan::tuning::{self, Threshold};

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    if !context.may_tile() {
        return None;
    }
    let lead = context.lead(graph);
    let (dim, size) = blocked_coordinate(context, graph, lead)?;
    bulk(graph, lead, &rows::forwards(context.stmt(graph, lead), dim), size)?;
    let rows = rows::align(context.scop, graph, lead, dim)?;

    // The blocks of a recurrence never run on threads.
    let mut proposal = Proposal::default();
    let mut block = proposal.tile(&Context { is_tiled: true, ..*context }, graph, &rows, size);
    let mut bulks = Vec::new();
    for part in graph.indices().filter(|&part| part == lead || as_product(context, graph, part).is_some()) {
        let Some(cuts) = bulk(graph, part, &rows[part], size) else { continue };
        let mut rest = part;
        for cut in &cuts {
            block = proposal.split(context, &block, rest, cut);
            rest = block.parts.len() - 1;
        }
        bulks.push(block.parts[rest].id());
    }
    let components = proposal.distribute(&block);
    if !bulks.iter().all(|&bulk| components.iter().any(|component| component.site().parts == [bulk])) {
        return None;
    }

    let threshold = Threshold { along: tuning::LEAST_BLOCKS * size, across: tuning::BLOCKED_ITERATIONS, work: 0 };
    proposal.gains.push(Gain::along(graph.stmt(lead), Change::Blocks { size }, &graph.free[lead], dim, threshold));
    let packs_any = pack_products(context, components, &mut proposal);
    (packs_any || as_product(context, graph, lead).is_none()).then_some(proposal)
}

fn as_product(context: &Context, graph: &Graph, part: usize) -> Option<Product> {
    let product = context.product_shape(graph, part)?;
    (graph.free[part].len() == 3 && product.sums.len() == 1).then_some(product)
}

/// The coordinate to cut and the size of a block: the sum of a factorization, or the rows of a substitution.
fn blocked_coordinate(context: &Context, graph: &Graph, lead: usize) -> Option<(usize, i64)> {
    if let Some(product) = as_product(context, graph, lead) {
        return Some((product.sums[0], tuning::FACTORIZATION_BLOCK_TERMS.min(product.block_sums.into())));
    }
    let (scop, stmt) = (context.scop, context.stmt(graph, lead));
    let &[outer, inner] = &graph.free[lead][..] else { return None };
    let sums_a_row = strides::is_sum(scop, stmt, inner) && strides::count(scop, stmt, inner, Stride::Long) == 0;
    let lines = (context.target.l1_bytes / tuning::CACHE_LINE_BYTES) as i64;
    (graph.parts.len() > 1 && sums_a_row).then_some((outer, lines.clamp(2, tuning::SUBSTITUTION_BLOCK_ROWS)))
}

/// For each slanted bound, the instances that would keep it wherever in its block `row` lay. `None` if there are
/// bounds on both sides, as in the inverse of a triangle: the two fringes would share loops and run under masks.
fn bulk(graph: &Graph, part: usize, row: &Aff, size: i64) -> Option<Vec<Set>> {
    let (domain, dim) = (&graph.parts[part].domain, rows::walked(graph, part, row)?);
    let sign = row.linear()?.dims[dim];
    let block_start = row.floor_div(size).scale(size.into());
    let (mut rest, mut cuts, mut side) = (domain.clone(), Vec::new(), None);
    for bound in domain.simple_hull().inequalities() {
        let Some(linear) = bound.linear() else { continue };
        let slope = linear.dims[dim] * sign;
        if slope == 0 || graph.free[part].iter().all(|&other| other == dim || linear.dims[other] == 0) {
            continue;
        }
        let worst_row = block_start.plus(if slope > 0 { 0 } else { size - 1 });
        let cut = bound.add(&worst_row.sub(row).scale(slope.into())).nonneg_set();
        if !rest.is_subset(&cut) {
            if *side.get_or_insert(slope.signum()) != slope.signum() {
                return None;
            }
            rest = rest.intersect(&cut);
            cuts.push(cut);
        }
    }
    (!cuts.is_empty() && !rest.is_empty()).then_some(cuts)
}

/// Packs the components that are products, leaves the others to be planned, and says whether there was any.
fn pack_products(context: &Context, components: Vec<Graph>, proposal: &mut Proposal) -> bool {
    let count = components.len();
    for component in components {
        match packing::propose(context, &component) {
            Some(packed) => {
                proposal.steps.extend(packed.steps);
                proposal.gains.extend(packed.gains);
                proposal.parallel.extend(packed.parallel);
            }
            None => proposal.rest.push(component),
        }
    }
    proposal.rest.len() < count
}
