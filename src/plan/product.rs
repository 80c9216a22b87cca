//! Recognises, from strides alone, a band in which each result combines a value of its row with
//! a value of its column, and sizes its tiles.

use super::dot::{self, Axes};
use super::graph::Graph;
use super::strides::{self, Stride};
use super::{rows, short_sum, tuning};
use crate::isl::{Aff, Dim, MultiAff, PwAff, Set};
use crate::limits;
use crate::llvm::TypeKind;
use crate::model::{Access, AccessRef, Dot, Instances, Node, NodeId, Op, Part, Product, Scop, ShortSum, Stmt};
use crate::target::Target;
use crate::target::dots::DotKind;

/// Which coordinates may be the rows and columns of a product.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    /// The results of a row lie side by side, or nearly.
    Adjacent,
    /// They lie far apart, since a window has the coordinates in between. So it is in the gradient of a filter.
    AcrossWindows,
}

/// The product that the only part of a graph is, in all its open coordinates, if it may run as one.
pub fn find(scop: &Scop, graph: &Graph, results: Results, target: Target) -> Option<Product> {
    let [part] = &graph.parts[..] else { return None };
    let stmt = &scop.stmts[part.stmt];
    let free = without_tile_numbers(stmt, &graph.free[0]);
    let product = shape(scop, stmt, &free, results, target)?;
    (free.len() == 2 + product.sums.len() && is_legal(scop, graph, &product)).then_some(product)
}

/// Whether the value of a node changes with a coordinate.
pub fn varies(stmt: &Stmt, id: NodeId, dim: usize) -> bool {
    stmt.slice([id]).into_iter().any(|id| match &stmt.body[id].op {
        Op::Formula(terms) => terms.iter().any(|(_, function)| function.involves_dims(Dim::In, dim, 1)),
        Op::Read(access) | Op::Write(access) => strides::slopes(access, dim).iter().any(|&slope| slope != Some(0)),
        _ => false,
    })
}

/// The coordinates less those that only number the tiles of a nest that was tiled by hand.
fn without_tile_numbers(stmt: &Stmt, free: &[usize]) -> Vec<usize> {
    let (&[write], 4..) = (&stmt.writes()[..], free.len()) else { return free.to_vec() };
    let follows_from_others = |dim: usize| stmt.domain.identity().project_out(Dim::In, dim, 1).is_single_valued();
    free.iter().copied().filter(|&dim| varies(stmt, write, dim) || !follows_from_others(dim)).collect()
}

/// The product that the body of a statement is over the `free` coordinates, whatever its domain.
pub fn shape(scop: &Scop, stmt: &Stmt, free: &[usize], results: Results, target: Target) -> Option<Product> {
    let &[write] = &stmt.writes()[..] else { return None };
    if free.len() < 3 || !stmt.body.iter().all(|node| is_plain(node, free)) || is_truth(&stmt.body[write]) {
        return None;
    }
    let result = stmt.body[write].access()?;
    let (read, _) = stmt.accesses().find(|&(id, access)| id != write && access.has_cells_of(result))?;
    let (sums, mut placed): (Vec<usize>, Vec<usize>) =
        free.iter().partition(|&&dim| strides::stride(scop, result, dim) == Stride::None);
    if sums.is_empty() {
        return None;
    }
    let column = match results {
        Results::Adjacent => placed.iter().filter_map(|&dim| Some((spacing(result, dim)?, dim))).min()?.1,
        Results::AcrossWindows => {
            placed.retain(|&dim| !slides(stmt, dim, &sums));
            *placed.last()?
        }
    };
    placed.iter().rev().filter(|&&row| row != column).find_map(|&row| {
        let axes = Axes { row, column, sums: &sums };
        let short_sum = (target.heap && target.dots.pairs).then(|| short_sum::find(stmt, &axes)).flatten();
        let mut operands = Operands::of(stmt, [read, write], &axes, short_sum.as_ref())?;
        let dot = dot::find(stmt, [read, write], &axes, target.dots);
        if let Some(dot) = dot {
            [operands.left, operands.right] = dot.operands.map(|operand| vec![operand.value]);
        }
        let tile = match &short_sum {
            Some(sum) => RegisterTile::for_short_sum(stmt, &operands, sum, target),
            None => RegisterTile::of(stmt, &operands, dot, target),
        }?;
        let blocks = if target.heap { Blocks::for_caches(&tile, target) } else { Blocks::for_stack(&tile)? };
        Some(Product {
            row,
            column,
            sums: sums.clone(),
            downward: sums.iter().copied().filter(|&sum| dot.is_none() && rows::runs_down(stmt, sum)).collect(),
            dot,
            short_sum,
            read,
            write,
            left: operands.left,
            right: operands.right,
            lanes: tile.lanes as u32,
            tile_rows: tile.rows as u32,
            tile_vectors: tile.vectors as u32,
            block_rows: blocks.rows as u32,
            block_columns: blocks.columns as u32,
            block_sums: blocks.terms as u32,
            threads: false,
        })
    })
}

/// Whether a coordinate shares a subscript with one of the sums.
fn slides(stmt: &Stmt, dim: usize, sums: &[usize]) -> bool {
    stmt.accesses().any(|(_, access)| sums.iter().any(|&sum| strides::share_a_subscript(access, sum, dim)))
}

/// Whether a statement is another product if it runs across its windows.
pub fn has_another_across_windows(scop: &Scop, stmt: &Stmt, target: Target) -> bool {
    let all: Vec<usize> = (0..stmt.depth()).collect();
    let column = |results| shape(scop, stmt, &all, results, target).map(|product| (product.column, product.sums));
    let (Some(across), Some((adjacent, sums))) = (column(Results::AcrossWindows), column(Results::Adjacent)) else {
        return false;
    };
    across.0 != adjacent && slides(stmt, adjacent, &sums)
}

/// Whether the node can run in any lane of a tile, even one outside the domain.
fn is_plain(node: &Node, free: &[usize]) -> bool {
    // An outer loop may pick a buffer in turn.
    let stays = |subscript: &PwAff| {
        subscript.piece_count() == 1 && free.iter().all(|&dim| !subscript.involves_dims(Dim::In, dim, 1))
    };
    let is_harmless = match &node.op {
        Op::Read(access) | Op::Write(access) => {
            access.is_exact()
                && access.subscripts.iter().flatten().all(|subscript| subscript.linear().is_some() || stays(subscript))
        }
        Op::Formula(terms) => terms.iter().all(|(_, function)| function.linear().is_some()),
        Op::Compute(operation) => operation.vectorizable && operation.speculatable,
        op => matches!(op, Op::Invariant(_)),
    };
    is_harmless && strides::is_number(node)
}

fn is_truth(node: &Node) -> bool {
    node.ty.kind == TypeKind::Int(1)
}

/// By how many elements an access moves up its last dimension, if that is all that it does.
fn spacing(access: &Access, dim: usize) -> Option<i64> {
    let slopes = strides::slopes(access, dim);
    let (last, outer) = slopes.split_last()?;
    last.filter(|&slope| slope > 0 && outer.iter().all(|&slope| slope == Some(0)))
}

struct Operands {
    /// The nodes that vary with both the row and the column: they run for each result.
    mixed: Vec<NodeId>,
    /// Their other inputs, which are packed.
    left: Vec<NodeId>,
    right: Vec<NodeId>,
}

impl Operands {
    /// Apart from the products of a short sum.
    fn of(stmt: &Stmt, [read, write]: [NodeId; 2], axes: &Axes, sum: Option<&ShortSum>) -> Option<Operands> {
        let Axes { row, column, .. } = *axes;
        let (in_sum, other_terms) = sum.map_or((&[][..], &[][..]), |sum| (&sum.inner, &sum.others));
        let mut mixed = stmt.slice([write]);
        mixed.retain(|&id| !in_sum.contains(&id) && varies(stmt, id, row) && varies(stmt, id, column));
        let stays_in_registers = |&id: &NodeId| id == read || id == write || stmt.body[id].operation().is_some();
        if !mixed.contains(&read) || !mixed.iter().all(stays_in_registers) {
            return None;
        }
        let mut packed: Vec<NodeId> = mixed.iter().flat_map(|&id| stmt.body[id].inputs.clone()).collect();
        packed.extend(other_terms);
        packed
            .retain(|id| !mixed.contains(id) && !in_sum.contains(id) && !matches!(stmt.body[*id].op, Op::Invariant(_)));
        packed.sort();
        packed.dedup();
        if (packed.is_empty() && sum.is_none()) || packed.iter().any(|&id| is_truth(&stmt.body[id])) {
            return None;
        }
        let (right, left): (Vec<NodeId>, Vec<NodeId>) = packed.iter().partition(|&&id| varies(stmt, id, column));
        (left.len().max(right.len()) <= tuning::MOST_PACKED_VALUES).then_some(Operands { mixed, left, right })
    }
}

struct RegisterTile {
    rows: u64,
    vectors: u64,
    lanes: u64,
    /// What is packed for one term of one row, and of one column.
    left_bytes: u64,
    right_bytes: u64,
}

impl RegisterTile {
    /// Registers hold the results, one row of right values, the left values and some to work in.
    fn of(
        stmt: &Stmt,
        Operands { mixed, left, right }: &Operands,
        dot: Option<Dot>,
        target: Target,
    ) -> Option<RegisterTile> {
        let bytes = |id: &NodeId| stmt.body[*id].ty.bytes;
        let widest = mixed.iter().chain(right).map(bytes).max()?;
        let lanes = target.vector_bytes / widest;
        let packed_bytes = |id: &NodeId| dot.map_or(bytes(id), |dot| dot.kind.word_bytes());
        let right_registers: u64 = right.iter().map(|id| packed_bytes(id).div_ceil(widest)).sum();
        let is_wide = target.registers >= tuning::MANY_REGISTERS && right_registers <= 2;
        let most_vectors = if is_wide { tuning::WIDE_TILE_VECTORS } else { tuning::NARROW_TILE_VECTORS };
        let spare = match dot.map(|dot| dot.kind) {
            // These add in an instruction of their own.
            Some(DotKind::Pairs | DotKind::Distances) => 2,
            _ => tuning::SPARE_REGISTER_NODES.iter().filter(|&&nodes| mixed.len() > nodes).count(),
        };
        let with_rows = |vectors: u64| {
            let for_results = target.registers.checked_sub(vectors * right_registers + (left.len() + spare) as u64)?;
            Some((vectors, (for_results / vectors).min(tuning::MOST_TILE_ROWS) / 2 * 2)).filter(|&(_, rows)| rows >= 2)
        };
        let (vectors, rows) = (1..=most_vectors).rev().find_map(with_rows)?;
        let [left_bytes, right_bytes] = [left, right].map(|side| side.iter().map(packed_bytes).sum::<u64>().max(1));
        (lanes >= 2).then_some(RegisterTile { rows, vectors, lanes, left_bytes, right_bytes })
    }

    /// Its right words take the registers, and are shared by a few rows.
    fn for_short_sum(stmt: &Stmt, operands: &Operands, sum: &ShortSum, target: Target) -> Option<RegisterTile> {
        let bytes = |id: &NodeId| stmt.body[*id].ty.bytes;
        let lanes =
            target.vector_bytes / operands.mixed.iter().chain(&operands.right).chain([&sum.total]).map(bytes).max()?;
        let words = sum.words() as u64 * DotKind::Pairs.word_bytes();
        let [left_bytes, right_bytes] =
            [&operands.left, &operands.right].map(|side| words + side.iter().map(bytes).sum::<u64>());
        (lanes >= 2).then_some(RegisterTile {
            rows: tuning::SHORT_SUM_TILE_ROWS,
            vectors: 1,
            lanes,
            left_bytes,
            right_bytes,
        })
    }

    fn columns(&self) -> u64 {
        self.vectors * self.lanes
    }
}

/// How much is packed at once.
struct Blocks {
    rows: u64,
    columns: u64,
    terms: u64,
}

impl Blocks {
    /// The left values of one tile fill half the first cache, and the right values half the second.
    fn for_caches(tile: &RegisterTile, target: Target) -> Blocks {
        let terms = (target.l1_bytes / 2 / (tile.rows * tile.left_bytes)).clamp(2, tuning::MOST_BLOCK_TERMS);
        let tiles =
            (target.l2_bytes / 2 / (terms * tile.right_bytes) / tile.columns()).clamp(1, tuning::MOST_BLOCK_TILES);
        let rows = tuning::MOST_BLOCK_ROWS.min(target.l2_bytes / tuning::CACHE_LINE_BYTES).max(1);
        Blocks { rows: rows.next_multiple_of(tile.rows), columns: tiles * tile.columns(), terms }
    }

    /// The right values are packed again for each block of rows, and the results loaded again for each
    /// block of terms. Columns cost nothing of the kind, so they get one tile, and those two the rest.
    fn for_stack(tile: &RegisterTile) -> Option<Blocks> {
        let padding = 2 * tuning::MOST_PACKED_VALUES as u64 * tuning::CACHE_LINE_BYTES;
        let room = limits::STACK_BYTES - tuning::STACK_BUFFER_BYTES - padding;
        // The room of one term is kept for the corrections of a dot.
        let terms_with =
            |rows: u64| (room / (rows * tile.left_bytes + tile.columns() * tile.right_bytes)).saturating_sub(1);
        let mut rows = tile.rows;
        while rows < tuning::STACK_ROWS_PER_TERM * terms_with(rows) {
            rows += tile.rows;
        }
        let terms = terms_with(rows);
        (terms >= 2).then_some(Blocks { rows, columns: tile.columns(), terms })
    }
}

/// Whether the only part of a graph can run as this product.
pub fn is_legal(scop: &Scop, graph: &Graph, product: &Product) -> bool {
    let part = &graph.parts[0];
    let is_parallel = |dim| graph.is_parallel(&[Aff::var(&part.domain.space(), dim)]);
    is_parallel(product.row)
        && is_parallel(product.column)
        && keeps_its_operands(scop, part, product)
        && keeps_its_sums(graph, product)
        && is_box(&scop.stmts[part.stmt], part, product)
}

/// Whether each result may take its terms in the order of the product's sums.
fn keeps_its_sums(graph: &Graph, product: &Product) -> bool {
    let mut graph = graph.clone();
    for &sum in &product.sums {
        let sign = if product.downward.contains(&sum) { -1 } else { 1 };
        let row = [Aff::var(&graph.parts[0].domain.space(), sum).scale(sign)];
        if !graph.allows(&row) {
            return false;
        }
        graph = graph.inside(&row);
    }
    true
}

/// Whether one run of the product writes none of the cells that it packs.
fn keeps_its_operands(scop: &Scop, part: &Part, product: &Product) -> bool {
    let cells = |node| part.placement().reverse().then(&scop.relation(AccessRef { stmt: part.stmt, node }));
    let stmt = &scop.stmts[part.stmt];
    let result = stmt.body[product.write].access().map(|access| access.array);
    let operands = stmt.accesses().filter(|&(id, _)| id != product.read && id != product.write);
    operands
        .filter(|(_, access)| Some(access.array) == result)
        .all(|(id, _)| cells(id).is_disjoint(&cells(product.write)))
}

/// Whether rows and sums each fill one range, as do the columns of each row, and of all rows together.
fn is_box(stmt: &Stmt, part: &Part, product: &Product) -> bool {
    let instances = part.instances_by_rows();
    let own = [&[product.row, product.column][..], &product.sums].concat();
    let mut others = (0..part.domain.rank()).filter(|&dim| !own.contains(&dim) && varies(stmt, product.write, dim));
    fills_its_ranges(&instances, &own, Some(product))
        && fills_its_ranges(&instances, &[product.row], None)
        && fills_its_ranges(&instances, &[product.column], None)
        && others.all(|dim| has_one_value(&instances, dim))
}

/// Whether the coordinates take all combinations of the values between their bounds. With `ragged`,
/// the bounds of that product's column are those of each row, which must be the first coordinate.
fn fills_its_ranges(instances: &Instances, dims: &[usize], ragged: Option<&Product>) -> bool {
    let points = instances.project(dims);
    if let Some(are_tied) = has_slanted_side(&points, instances.rows, ragged.is_some()) {
        return !are_tied;
    }
    let space = points.space();
    let mut hull = Set::universe(&space);
    for (index, &dim) in dims.iter().enumerate() {
        let given: Vec<usize> = ragged.iter().filter(|own| own.column == dim).map(|own| own.row).collect();
        let outer = MultiAff::prefix(&space, &space.params().add_unnamed_tuple(instances.rows + given.len()));
        let [low, high] = instances.range_of(&given, dim).map(|bound| bound.pullback(&outer));
        let value = Aff::var(&space, instances.rows + index).to_pw();
        hull = hull.intersect(&value.sub(&low).nonneg_set()).intersect(&high.sub(&value).nonneg_set());
    }
    hull.is_subset(&points)
}

/// Whether a side of a convex set ties two of its coordinates from `first` on, other than the first two where
/// those `may_be_tied`. `None` if its sides do not tell, since it may have gaps.
fn has_slanted_side(points: &Set, first: usize, may_be_tied: bool) -> Option<bool> {
    let [convex] = &points.remove_redundancies().disjuncts()[..] else { return None };
    let sides = (convex.dim(Dim::Div) == 0).then(|| convex.inequalities())?;
    let slopes: Vec<Vec<i64>> =
        sides.iter().map(|side| Some(side.linear()?.dims[first..].to_vec())).collect::<Option<_>>()?;
    let ties = |slopes: &Vec<i64>| {
        let moved: Vec<usize> = (0..slopes.len()).filter(|&dim| slopes[dim] != 0).collect();
        moved.len() > 1 && !(may_be_tied && moved == [0, 1])
    };
    Some(slopes.iter().any(ties))
}

fn has_one_value(instances: &Instances, dim: usize) -> bool {
    let [low, high] = instances.range_of(&[], dim);
    high.sub(&low).add_constant(-1).nonneg_set().is_empty()
}
