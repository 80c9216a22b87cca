//! A statement that runs as a blocked product has the form of one.

use super::pairs::{Ruler, ahead, behind, graph, level};
use super::places::Place;
use super::{Context, Verdict, require};
use crate::isl::{Aff, Dim, PwAff, Set};
use crate::model::{Node, NodeId, Op, Product, Scop, Stmt};

pub fn check(scop: &Scop, place: &Place, context: &Context) -> Verdict {
    let Some(product) = place.product else { return Ok(()) };
    let (stmt, domain) = (&scop.stmts[place.part.stmt], &place.part.domain);
    let fault = |reason: &str| format!("the schedule runs {} as a blocked product, but {reason}", stmt.name);
    let varies = |node: &Node, coordinate: usize| {
        functions(node).iter().any(|function| varies(function, domain, coordinate, context))
    };

    let (read, write) = (&stmt.body[product.read], &stmt.body[product.write]);
    let is_update = read.is_read()
        && read
            .access()
            .zip(write.access())
            .is_some_and(|(read, write)| read.is_exact() && write.is_exact() && read.has_cells_of(write));
    let is_alone = stmt.writes() == [product.write] && !stmt.has_control_flow();
    require(is_update && is_alone && product.read < product.write, || fault("it is not the update of one cell"))?;
    require(!product.sums.iter().any(|&sum| varies(write, sum)), || fault("its result moves along the sum"))?;

    let sides = [(&product.left, product.column, "column"), (&product.right, product.row, "row")];
    for (side, (values, coordinate, name)) in sides.into_iter().enumerate() {
        let factors = product.short_sum.iter().flat_map(|sum| &sum.products).map(|factors| factors[side]);
        let is_steady = |id: NodeId| id != product.read && !varies(&stmt.body[id], coordinate);
        let is_packable = stmt.slice(values.iter().copied().chain(factors)).into_iter().all(is_steady);
        require(is_packable, || fault(&format!("an operand that is packed for every {name} varies with it")))?;
    }
    let offsets = product.dot.iter().flat_map(|dot| dot.operands).filter_map(|operand| operand.offset);
    let own = [&[product.row, product.column][..], &product.sums].concat();
    let is_fixed = |id: NodeId| id != product.read && !own.iter().any(|&coordinate| varies(&stmt.body[id], coordinate));
    require(stmt.slice(offsets).into_iter().all(is_fixed), || fault("a zero point varies"))
}

fn functions(node: &Node) -> Vec<&PwAff> {
    match &node.op {
        Op::Formula(terms) => terms.iter().map(|(_, function)| function).collect(),
        Op::Read(access) | Op::Write(access) => access.subscripts.iter().flatten().collect(),
        _ => Vec::new(),
    }
}

/// Whether two points of the domain that differ in this coordinate alone have different values.
fn varies(function: &PwAff, domain: &Set, coordinate: usize, context: &Context) -> bool {
    let others = (0..domain.rank()).filter(|&other| other != coordinate).map(|other| Aff::var(&domain.space(), other));
    function.involves_dims(Dim::In, coordinate, 1)
        && !context.is_function(&function.to_map().apply_domain(&graph(domain, &others.collect::<Vec<_>>())))
}

/// Of the conflicting pairs of two nodes within one run of a product, those whose order it does
/// not keep: all but the steps of one result, taken in the direction of its sums.
pub fn disordered(stmt: &Stmt, product: &Product, nodes: [NodeId; 2], commutes: bool, pairs: &Set) -> Set {
    if !nodes.iter().all(|node| [product.read, product.write].contains(node)) {
        return pairs.clone();
    }
    let ruler = Ruler::new(stmt, stmt);
    let distance = |coordinate: usize| {
        let variable = Aff::var(&stmt.domain.space(), coordinate);
        ruler.distance(&variable, &variable)
    };
    let (mut found, mut tied) = (Set::empty(&pairs.space()), pairs.clone());
    for distance in [product.row, product.column].map(distance) {
        found = found.union(&ahead(pairs, &distance)).union(&behind(pairs, &distance));
    }
    for &sum in product.sums.iter().filter(|_| !commutes) {
        let distance = distance(sum);
        let against = if product.downward.contains(&sum) { ahead } else { behind };
        found = found.union(&against(&tied, &distance));
        tied = level(&tied, &distance);
    }
    found
}
