//! Copies the expression that a scalar was computed by into the statement that reads it.

use super::is_intact;
use crate::deps::Flow;
use crate::isl::{Aff, Dim, Map, MultiAff, Set};
use crate::model::{AccessRef, ArrayKind, Node, NodeId, Op, Scop, Stmt};

/// The most operations that are repeated.
const CHEAP: usize = 4;

/// Returns whether `read`, which `flows` reach, has been replaced.
pub fn at_read(scop: &mut Scop, read: AccessRef, flows: &[&Flow]) -> bool {
    let &[flow] = flows else { return false };
    if flow.from.stmt == read.stmt {
        return false;
    }
    let (producer, consumer) = (&scop.stmts[flow.from.stmt], &scop.stmts[read.stmt]);
    let expression = producer.slice([scop.node(flow.from).inputs[0]]);
    if expression.iter().filter(|&&id| producer.body[id].operation().is_some()).count() > CHEAP {
        return false;
    }
    if !expression.iter().all(|&id| can_move(scop, &producer.body[id], producer, consumer)) {
        return false;
    }
    // { instance of the consumer -> instance of the producer }
    let back = flow.pairs.reverse();
    let Some(producer_instance) = as_affine(scop, &back, &consumer.domain) else { return false };
    let mut operands = expression.iter().filter(|&&id| producer.body[id].is_read());
    if !operands.all(|&node| is_intact(scop, AccessRef { node, ..flow.from }, read, &back)) {
        return false;
    }
    let copy = copy_of(producer, &expression, &producer_instance);
    replace_node(&mut scop.stmts[read.stmt], read.node, copy);
    true
}

fn can_move(scop: &Scop, node: &Node, producer: &Stmt, consumer: &Stmt) -> bool {
    match &node.op {
        Op::Compute(operation) => operation.speculatable && !operation.slow && operation.is_repeatable(),
        Op::Read(access) => match scop.arrays[access.array].kind {
            // A scalar that is read after its loop is no longer private to an iteration.
            ArrayKind::Scalar { phi, .. } => !phi && producer.common_depth(consumer) == producer.depth(),
            _ => access.is_exact(),
        },
        Op::Invariant(_) | Op::Formula(_) => true,
        _ => false,
    }
}

/// One affine function that agrees with `map` on `domain`. Where it can, a coordinate maps to itself.
fn as_affine(scop: &Scop, map: &Map, domain: &Set) -> Option<MultiAff> {
    let mut functions = Vec::new();
    for (dim, function) in map.functions().iter().enumerate() {
        let same = (dim < domain.rank()).then(|| Aff::var(&domain.space(), dim));
        functions.push(match same {
            Some(same) if domain.is_subset(&function.sub(&same.to_pw()).zero_set()) => same,
            _ => function.affine_on(domain)?,
        });
    }
    Some(MultiAff::from_functions(&domain.space(), &scop.space(map.dim(Dim::Out)), &functions))
}

/// The nodes of an expression as they are at `instance` of their statement, numbered from 0.
fn copy_of(stmt: &Stmt, expression: &[NodeId], instance: &MultiAff) -> Vec<Node> {
    let mut copy = stmt.clone();
    copy.keep(expression);
    for node in &mut copy.body {
        node.map_functions(&|function| function.pullback(instance));
        node.claim.via = Some(match &node.claim.via {
            Some(via) => instance.to_map().then(via),
            None => instance.to_map(),
        });
    }
    copy.body
}

/// Puts an expression, whose value is its last node, in the place of `old`.
fn replace_node(stmt: &mut Stmt, old: NodeId, expression: Vec<Node>) {
    let start = stmt.body.len();
    for mut node in expression {
        for input in &mut node.inputs {
            input.0 += start;
        }
        stmt.body.push(node);
    }
    let value = NodeId(stmt.body.len() - 1);
    for input in stmt.body.iter_mut().flat_map(|node| &mut node.inputs) {
        if *input == old {
            *input = value;
        }
    }
    let (before, new, after) = (0..old.0, start..stmt.body.len(), old.0 + 1..start);
    stmt.keep(&before.chain(new).chain(after).map(NodeId).collect::<Vec<_>>());
}
