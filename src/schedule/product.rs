//! Recognises, from strides alone, a band in which each result combines a value of its row with
//! a value of its column, and sizes its tiles.

use super::graph::Graph;
use super::strides::{self, Stride};
use crate::isl::{Aff, Dim};
use crate::model::{AccessRef, NodeId, Op, Part, Product, Scop, Stmt};
use crate::target::Target;

/// The most rows whose left values are packed at once.
const BLOCK_ROWS: u64 = 1536;

fn varies(stmt: &Stmt, id: NodeId, dim: usize) -> bool {
    stmt.slice([id]).into_iter().any(|id| match &stmt.body[id].op {
        Op::Formula(terms) => terms.iter().any(|(_, function)| function.involves_dims(Dim::In, dim, 1)),
        _ => stmt.body[id]
            .access()
            .is_some_and(|access| strides::slopes(access, dim).iter().any(|&slope| slope != Some(0))),
    })
}

/// The product that the body of a statement is over the `free` coordinates, whatever its domain.
pub fn shape(scop: &Scop, stmt: &Stmt, free: &[usize], target: Target) -> Option<Product> {
    let &[write] = &stmt.writes()[..] else { return None };
    let result = stmt.body[write].access()?;
    let is_plain = |node: &crate::model::Node| match &node.op {
        Op::Read(access) | Op::Write(access) => {
            access.is_exact() && access.subscripts.iter().flatten().all(|subscript| subscript.linear().is_some())
        }
        Op::Formula(terms) => terms.iter().all(|(_, function)| function.linear().is_some()),
        Op::Compute(operation) => operation.vectorizable && operation.speculatable,
        op => matches!(op, Op::Invariant(_)),
    };
    (free.len() >= 3
        && stmt.body.iter().all(|node| is_plain(node) && strides::is_number(node))
        && stmt.body[write].ty.kind != crate::llvm::TypeKind::Int(1))
    .then_some(())?;
    let read = stmt.accesses().find(|&(id, access)| id != write && access.has_cells_of(result))?.0;
    let (sums, placed): (Vec<usize>, Vec<usize>) =
        free.iter().partition(|&&dim| strides::stride(scop, result, dim) == Stride::None);
    let spacing = |dim: usize| {
        let slopes = strides::slopes(result, dim);
        let (last, outer) = slopes.split_last()?;
        Some((last.filter(|&slope| slope > 0 && outer.iter().all(|&slope| slope == Some(0)))?, dim))
    };
    let (_, column) = placed.iter().copied().filter_map(spacing).min().filter(|_| !sums.is_empty())?;
    sums.iter().all(|&dim| stmt.counters[dim].linear().is_some_and(|counter| counter.dims[dim] > 0)).then_some(())?;
    let with_row = |&row: &usize| {
        let is_mixed = |id: NodeId| varies(stmt, id, row) && varies(stmt, id, column);
        let mixed: Vec<NodeId> = stmt.slice([write]).into_iter().filter(|&id| is_mixed(id)).collect();
        mixed.iter().all(|&id| [read, write].contains(&id) || stmt.body[id].operation().is_some()).then_some(())?;
        let mut operands: Vec<NodeId> = mixed
            .iter()
            .flat_map(|&id| stmt.body[id].inputs.clone())
            .filter(|&id| !is_mixed(id) && !matches!(stmt.body[id].op, Op::Invariant(_)))
            .collect();
        operands.sort();
        operands.dedup();
        let (right, left): (Vec<NodeId>, Vec<NodeId>) = operands.iter().partition(|&&id| varies(stmt, id, column));
        let is_storable = operands.iter().all(|&id| stmt.body[id].ty.kind != crate::llvm::TypeKind::Int(1));
        (is_storable && !operands.is_empty() && left.len().max(right.len()) <= 4 && mixed.contains(&read))
            .then_some(())?;

        let bytes = |ids: &[NodeId]| ids.iter().map(|&id| stmt.body[id].ty.bytes).collect::<Vec<u64>>();
        let lanes = target.vector_bytes / bytes(&[&mixed[..], &right].concat()).into_iter().max()?;
        // Registers hold the results, one row of right values, the left values and some to work in.
        let spare = (left.len() + usize::from(mixed.len() > 3) + usize::from(mixed.len() > 5)) as u64;
        let vectors = if target.registers >= 32 && right.len() <= 2 { 3 } else { 2 };
        let rows = (target.registers.checked_sub(vectors * right.len() as u64 + spare)? / vectors).min(8) & !1;
        (lanes >= 2 && rows >= 2).then_some(())?;
        let block_sums = (target.l1_bytes / 2 / (rows * bytes(&left).iter().sum::<u64>().max(1))).clamp(2, 384);
        let block_columns =
            (target.l2_bytes / 2 / (block_sums * bytes(&right).iter().sum::<u64>().max(1)) / (lanes * vectors))
                .clamp(1, 64)
                * lanes
                * vectors;
        Some(Product {
            row,
            column,
            sums: sums.clone(),
            read,
            write,
            left,
            right,
            lanes: lanes as u32,
            tile_rows: rows as u32,
            tile_vectors: vectors as u32,
            block_rows: (BLOCK_ROWS.min(target.l2_bytes / 64).div_ceil(rows) * rows) as u32,
            block_columns: block_columns as u32,
            block_sums: block_sums as u32,
            threads: false,
        })
    };
    placed.iter().rev().filter(|&&row| row != column).find_map(with_row)
}

/// The coordinates less those that only number the tiles of a nest that was tiled by hand.
pub fn untiled(stmt: &Stmt, free: &[usize]) -> Vec<usize> {
    let is_tile = |dim: usize| {
        let others = stmt.domain.identity().project_out(Dim::In, dim, 1);
        !varies(stmt, stmt.writes()[0], dim) && others.is_single_valued()
    };
    free.iter().copied().filter(|&dim| free.len() <= 3 || stmt.writes().len() != 1 || !is_tile(dim)).collect()
}

/// Whether the only part of a graph can run as this product.
pub fn fits(scop: &Scop, graph: &Graph, product: &Product) -> bool {
    let part = &graph.parts[0];
    let walks = |dim| [Aff::var(&part.domain.space(), dim)];
    let is_apart = graph.is_parallel(&walks(product.row)) && graph.is_parallel(&walks(product.column));
    is_apart
        && keeps_its_operands(scop, part, product)
        && keeps_its_sums(graph, product)
        && is_box(&scop.stmts[part.stmt], part, product)
}

fn keeps_its_sums(graph: &Graph, product: &Product) -> bool {
    let walk = |graph: Graph, &sum: &usize| {
        let row = [Aff::var(&graph.parts[0].domain.space(), sum)];
        graph.allows(&row).then(|| graph.inside(&row))
    };
    graph.free[0].len() == 2 + product.sums.len() || product.sums.iter().try_fold(graph.clone(), walk).is_some()
}

fn keeps_its_operands(scop: &Scop, part: &Part, product: &Product) -> bool {
    let cells = |node| part.placement().reverse().then(&scop.relation(AccessRef { stmt: part.stmt, node }));
    let stmt = &scop.stmts[part.stmt];
    let result = stmt.body[product.write].access().map(|access| access.array);
    let mut operands = stmt
        .accesses()
        .filter(|&(id, access)| Some(access.array) == result && ![product.read, product.write].contains(&id));
    operands.all(|(id, _)| cells(id).is_disjoint(&cells(product.write)))
}

/// Whether rows and sums each fill one range, as do the columns of each row, and of all rows together.
fn is_box(stmt: &Stmt, part: &Part, product: &Product) -> bool {
    let instances = part.instances_by_rows();
    let own: Vec<usize> = [product.row, product.column].into_iter().chain(product.sums.iter().copied()).collect();
    let is_used = |dim: usize| varies(stmt, product.write, dim);
    let others = (0..part.domain.rank()).filter(|&dim| !own.contains(&dim) && is_used(dim));
    let filled = |dims: &[usize], given: &dyn Fn(usize) -> Vec<usize>| {
        let points = instances.project(dims);
        let space = points.space();
        let within = |(index, &dim): (usize, &usize)| {
            let outer = crate::isl::MultiAff::prefix(
                &space,
                &space.params().add_unnamed_tuple(instances.rows + given(dim).len()),
            );
            let ([low, high], value) =
                (instances.range_of(&given(dim), dim), Aff::var(&space, instances.rows + index).to_pw());
            value.sub(&low.pullback(&outer)).nonneg_set().intersect(&high.pullback(&outer).sub(&value).nonneg_set())
        };
        dims.iter()
            .enumerate()
            .map(within)
            .reduce(|all, more| all.intersect(&more))
            .is_some_and(|hull| hull.is_subset(&points))
    };
    let is_fixed = |dim| {
        Some(instances.range_of(&[], dim))
            .is_some_and(|[low, high]| high.sub(&low).add_constant(-1).nonneg_set().is_empty())
    };
    filled(&own, &|dim| if dim == product.column { vec![product.row] } else { Vec::new() })
        && filled(&[product.row], &|_| Vec::new())
        && filled(&[product.column], &|_| Vec::new())
        && others.into_iter().all(is_fixed)
}
