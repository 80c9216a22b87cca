//! Cuts a triangular recurrence into blocks. In each, the bulk of the heavy statement has plain
//! bounds and depends on nothing in the block but a thin fringe, so it gets a band of its own.

use super::graph::Graph;
use super::{Gain, Scheduler, product, rows, strides};
use crate::isl::{Aff, Set};
use crate::model::Tree;

/// Terms of a sum in one block of a factorization, and rows in one block of a substitution.
const SUM_BLOCK: i64 = 48;
const ROW_BLOCK: i64 = 16;

/// For each slanted bound, the instances that would keep it wherever in its block `row` lay.
fn bulk(graph: &Graph, part: usize, row: &Aff, size: i64) -> Option<Vec<Set>> {
    let (domain, dim) = (&graph.parts[part].domain, rows::walked(graph, part, row)?);
    let (sign, start) = (row.linear()?.dims[dim], row.floor_div(size).scale(size.into()));
    let at_worst = |bound: Aff| {
        let dims = bound.linear()?.dims;
        let slope = dims[dim] * sign;
        let is_slanted = slope != 0 && graph.free[part].iter().any(|&other| other != dim && dims[other] != 0);
        is_slanted.then(|| {
            bound.add(&start.plus(if slope > 0 { 0 } else { size - 1 }).sub(row).scale(slope.into())).nonneg_set()
        })
    };
    let (mut rest, mut cuts) = (domain.clone(), Vec::new());
    for cut in domain.simple_hull().inequalities().into_iter().filter_map(at_worst) {
        if !rest.is_subset(&cut) {
            rest = rest.intersect(&cut);
            cuts.push(cut);
        }
    }
    (!cuts.is_empty() && !rest.is_empty()).then_some(cuts)
}

impl Scheduler<'_> {
    pub(super) fn block(&mut self, graph: &Graph, lead: usize) -> Option<Tree> {
        let (scop, target) = (self.scop, self.target);
        let stmt = &scop.stmts[graph.stmt(lead)];
        let shape = |part: usize| {
            product::shape(scop, &scop.stmts[graph.stmt(part)], &graph.free[part], target)
                .filter(|product| graph.free[part].len() == 3 && product.sums.len() == 1)
        };
        let is_product = shape(lead).is_some();
        let (dim, size) = match (shape(lead), &graph.free[lead][..]) {
            (Some(product), _) => (product.sums[0], SUM_BLOCK.min(product.block_sums.into())),
            (None, &[outer, inner])
                if graph.parts.len() > 1
                    && strides::is_sum(scop, stmt, inner)
                    && strides::count(scop, stmt, inner, strides::Stride::Long) == 0 =>
            {
                (outer, ROW_BLOCK.min(target.l1_bytes as i64 / 64).max(2))
            }
            _ => return None,
        };
        bulk(graph, lead, &rows::forwards(stmt, dim), size)?;
        let rows = rows::align(scop, graph, lead, dim)?;
        let mut inside = graph.inside(&rows.iter().map(|row| row.floor_div(size)).collect::<Vec<_>>());
        let mut bulks = Vec::new();
        for part in graph.indices().filter(|&part| part == lead || shape(part).is_some()) {
            let cuts = bulk(graph, part, &rows[part], size);
            bulks.extend(cuts.map(|cuts| cuts.iter().fold(part, |rest, cut| inside.split(rest, cut))));
        }
        let components = inside.components();
        bulks.into_iter().all(|bulk| components.contains(&vec![bulk])).then_some(())?;
        let gains = self.gains.len();
        let body = self.tiled(|this| {
            Tree::sequence(
                components.iter().map(|members| this.schedule(&inside.subgraph(members))).collect::<Vec<_>>(),
            )
        });
        if is_product && !body.any(&|node| matches!(node, Tree::Product(..))) {
            self.gains.truncate(gains);
            return None;
        }
        let least = graph.free[lead].iter().map(|&own| (own, if own == dim { 2 * size } else { 16 })).collect();
        self.gains.insert(
            gains,
            Gain {
                stmt: graph.stmt(lead),
                what: format!("split a triangular recurrence into blocks (of {size})"),
                least,
                work: 0,
            },
        );
        Some(Tree::plain_loop(body))
    }

    /// Cuts an innermost loop at the one iteration that writes what all the others read.
    pub(super) fn split_at_pivot(&mut self, graph: &Graph) -> Option<Tree> {
        let (scop, &[dim], 1) = (self.scop, &graph.free[0][..], graph.parts.len()) else { return None };
        let stmt = &scop.stmts[graph.stmt(0)];
        let &[write] = &stmt.writes()[..] else { return None };
        let (result, row) = (stmt.body[write].access()?, [rows::forwards(stmt, dim)]);
        let pivot = stmt
            .accesses()
            .find(|(_, other)| {
                other.array == result.array && strides::stride(scop, other, dim) == strides::Stride::None
            })?
            .1;
        (strides::suits_lanes(scop, stmt, dim) && !graph.is_parallel(&row)).then_some(())?;
        let distance = result.subscripts.as_ref()?.last()?.sub(pivot.subscripts.as_ref()?.last()?);
        let mut pieces = graph.clone();
        for side in [distance.zero_set(), distance.nonneg_set()] {
            (!pieces.parts[0].domain.is_disjoint(&side) && !pieces.parts[0].domain.is_subset(&side)).then_some(())?;
            pieces.split(0, &side);
        }
        let components: Vec<Graph> = pieces.components().iter().map(|members| pieces.subgraph(members)).collect();
        (components.len() == 3 && components.iter().all(|piece| piece.is_parallel(&row))).then_some(())?;
        self.gains.push(Gain {
            stmt: graph.stmt(0),
            what: "split a loop at its pivot".to_owned(),
            least: vec![(dim, 80)],
            work: 0,
        });
        Some(Tree::sequence(components.iter().map(|piece| self.schedule(piece)).collect::<Vec<_>>()))
    }
}
