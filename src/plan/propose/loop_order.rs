//! The order of a statement's loops, as its strides suggest.

use super::{Context, strips, vectors};
use crate::isl::{Aff, Dim};
use crate::model::{Access, ArrayKind, Product, Scop, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};

/// The rows of the best loop that can come next around the parts of a graph.
pub fn next_loop(context: &Context, graph: &Graph, lead: usize) -> Option<Vec<Aff>> {
    let first_legal = |dims: Vec<usize>| dims.into_iter().find_map(|dim| rows::align(context.scop, graph, lead, dim));
    if graph.free[lead].len() == 1 {
        return first_legal(graph.free[lead].clone());
    }
    match order_around_products(context, graph, lead) {
        Some(order) => first_legal(order),
        None => strips::next_loop(context, graph, lead).or_else(|| first_legal(order_by_strides(context, graph, lead))),
    }
}

/// The rows of two neighbouring loops together. If they pass a buffer on and would walk it in different orders, the
/// one with less work follows the other, so that the buffer can fold.
pub fn in_step(context: &Context, halves: [(Graph, &[Aff]); 2]) -> Vec<Aff> {
    let [first, second] = &halves;
    let first_rows = following(context, first, second).unwrap_or_else(|| first.1.to_vec());
    let second_rows = following(context, second, first).unwrap_or_else(|| second.1.to_vec());
    [first_rows, second_rows].concat()
}

fn following(
    context: &Context,
    (light, own_rows): &(Graph, &[Aff]),
    (heavy, rows): &(Graph, &[Aff]),
) -> Option<Vec<Aff>> {
    let (follower, lead) = (context.lead(light), context.lead(heavy));
    let (own, other) = (context.stmt(light, follower), context.stmt(heavy, lead));
    let dim = rows::walked(heavy, lead, &rows[lead])?;
    let is_passed_on = |access: &Access| {
        matches!(context.scop.arrays[access.array].kind, ArrayKind::Buffer { .. })
            && other.accesses().any(|(_, theirs)| theirs.array == access.array)
    };
    let should_follow = light.free[follower].len() < heavy.free[lead].len()
        && light.free[follower].contains(&dim)
        && own.common_depth(other) > dim
        && rows::walked(light, follower, &own_rows[follower]) != Some(dim)
        && own.accesses().any(|(_, access)| is_passed_on(access));
    if should_follow { rows::align(context.scop, light, follower, dim) } else { None }
}

/// The open coordinates of a part, outermost first, if some loops must go outside for the others to be a product.
fn order_around_products(context: &Context, graph: &Graph, part: usize) -> Option<Vec<usize>> {
    let (product, mut order) = (context.product_shape(graph, part)?, graph.free[part].clone());
    // The loops over a batch of products.
    if order.len() > 2 + product.sums.len() {
        order.sort_by_key(|dim| [product.row, product.column].contains(dim) || product.sums.contains(dim));
        return Some(order);
    }
    let outer = sums_that_cut(context, graph, part, &product)?;
    order.sort_by_key(|dim| !outer.contains(dim));
    Some(order)
}

/// The open coordinates of a part, from the best outermost loop to the best innermost one.
fn order_by_strides(context: &Context, graph: &Graph, part: usize) -> Vec<usize> {
    let (scop, stmt) = (context.scop, context.stmt(graph, part));
    let mut order = graph.free[part].clone();
    let lanes = lane_dim(context, graph, part).or_else(|| lane_dim_around_sums(context, graph, part));
    let innermost = lanes.unwrap_or_else(|| nearest_dim(scop, stmt, &order));
    let inner_sums = if lanes.is_some() { window_sums(context, graph, part, innermost) } else { Vec::new() };
    order.sort_by_key(|&dim| (inner_sums.contains(&dim), dim == innermost, uses_up_lines(scop, stmt, dim, innermost)));
    order
}

/// The sums up to the last that moves the bounds of a product's rows or columns, as the window of a padded
/// convolution does. With those outside, the other sums make a plain product, if there are any.
fn sums_that_cut(context: &Context, graph: &Graph, part: usize, product: &Product) -> Option<Vec<usize>> {
    let slanted = strides::slanted_bounds(&graph.parts[part].domain);
    let cuts = |&sum: &usize| {
        slanted.iter().any(|slopes| slopes[sum] != 0 && (slopes[product.row] != 0 || slopes[product.column] != 0))
    };
    let count = product.sums.iter().rposition(cuts)? + 1;
    (context.may_pack() && count < product.sums.len()).then(|| product.sums[..count].to_vec())
}

/// The coordinate along which a part would be vector code as the innermost loop.
pub fn lane_dim(context: &Context, graph: &Graph, part: usize) -> Option<usize> {
    let alone = graph.subgraph(&[part]);
    let suitable = graph.free[part].iter().rev().copied();
    suitable
        .filter(|&dim| strides::suits_lanes(context.scop, context.stmt(graph, part), dim))
        .find(|&dim| is_free_as_innermost(&alone, dim))
}

/// One along which the results lie a few elements apart, so that the sums must go inside its lanes.
fn lane_dim_around_sums(context: &Context, graph: &Graph, part: usize) -> Option<usize> {
    graph.free[part].iter().rev().copied().find(|&dim| {
        strides::suits_lanes_around_sum(context.scop, context.stmt(graph, part), dim)
            && !window_sums(context, graph, part, dim).is_empty()
            && is_free_as_innermost(&graph.subgraph(&[part]), dim)
    })
}

/// Whether the loops over the other coordinates carry all dependences of a graph's only part.
fn is_free_as_innermost(graph: &Graph, dim: usize) -> bool {
    let space = graph.parts[0].domain.space();
    let others: Vec<Aff> = graph.free[0].iter().filter(|&&own| own != dim).map(|&own| Aff::var(&space, own)).collect();
    graph.edges.iter().all(|edge| {
        others.iter().fold(edge.pairs.clone(), |pairs, row| pairs.at_distance(row, row, Some(0), Some(0))).is_empty()
    })
}

/// The coordinate along which the fewest accesses jump, and of those one along which any moves at all.
fn nearest_dim(scop: &Scop, stmt: &Stmt, dims: &[usize]) -> usize {
    let distance = |&dim: &usize| {
        let count = |stride| strides::count(scop, stmt, dim, stride);
        (count(Stride::Long), count(Stride::Unit) + count(Stride::Short) == 0)
    };
    dims.iter().rev().copied().min_by_key(distance).expect("a coordinate is open")
}

/// The sums that go inside the lanes. If the operands slide or stay in place along the sums, they are in
/// cache, and the results are best kept in registers.
fn window_sums(context: &Context, graph: &Graph, part: usize, lanes: usize) -> Vec<usize> {
    let (scop, stmt) = (context.scop, context.stmt(graph, part));
    let (sums, placed): (Vec<usize>, Vec<usize>) =
        graph.free[part].iter().partition(|&&dim| strides::is_sum(scop, stmt, dim));
    let mut outer_rows = graph.parts[part].rows.iter().filter_map(Aff::linear);
    if outer_rows.any(|row| sums.iter().any(|&sum| row.dims[sum] != 0)) {
        return Vec::new();
    }
    let all_placed: Vec<usize> = (0..stmt.depth()).filter(|&dim| !strides::is_sum(scop, stmt, dim)).collect();
    let slides = |access: &Access, dims: &[usize]| {
        sums.iter().any(|&sum| dims.iter().any(|&dim| strides::share_a_subscript(access, sum, dim)))
    };
    // All operands of a window are small, even the weights that each lane has of its own.
    let is_window =
        strides::in_memory(scop, stmt).any(|access| slides(access, &all_placed) && !slides(access, &[lanes]));
    let is_cached = |access: &Access| {
        let stays = |dim: usize| strides::stride(scop, access, dim) == Stride::None;
        // Rows that an index table picks make no stream in any order.
        let is_picked = scop.arrays[access.array].indexing().is_some();
        is_window || is_picked || stays(lanes) || sums.iter().all(|&sum| stays(sum)) || slides(access, &placed)
    };
    if strides::in_memory(scop, stmt).all(is_cached) { sums } else { Vec::new() }
}

/// Whether a loop goes on through the lines that the innermost loop only touches.
fn uses_up_lines(scop: &Scop, stmt: &Stmt, dim: usize, innermost: usize) -> bool {
    strides::in_memory(scop, stmt).any(|access| {
        strides::stride(scop, access, innermost) == Stride::Long && strides::stride(scop, access, dim) == Stride::Unit
    })
}

/// The gains of the parts for which the loop over `rows` is a better innermost one than the source's.
pub fn gains(context: &Context, graph: &Graph, rows: &[Aff]) -> Vec<Gain> {
    let mut gains = Vec::new();
    for part in graph.indices() {
        let &[dim] = &graph.free[part][..] else { continue };
        let stmt = context.stmt(graph, part);
        let was = stmt.depth() - 1;
        if dim == was || graph.parts[part].domain.affine_hull().to_set().involves_dims(Dim::Out, was, 1) {
            continue;
        }
        let jumps = |dim| strides::count(context.scop, stmt, dim, Stride::Long);
        let threshold = match vectors::width(context, graph, rows) {
            Some(_) => tuning::INTERCHANGE_FOR_LANES,
            None if jumps(dim) < jumps(was) => tuning::INTERCHANGE_FOR_CACHE,
            None => continue,
        };
        gains.push(Gain::along(graph.stmt(part), Change::Interchange, &[dim, was], dim, threshold));
    }
    gains
}
