//! Replaces the read of a scalar by what it is known to equal: a cell of an array that still
//! holds the value, or a small expression that can be computed again.

use super::{dead, inner_scalars};
use crate::deps::{self, Flow};
use crate::isl::{Aff, Dim, Map, MultiAff, PwAff};
use crate::model::{Access, AccessRef, ArrayKind, NodeId, Op, Scop};

/// The most operations that are repeated.
const CHEAP: usize = 4;
const ROUNDS: usize = 4;

pub fn forward(scop: &mut Scop) {
    for _ in 0..ROUNDS {
        let mut has_changed = false;
        for array in inner_scalars(scop) {
            let reads = deps::reads_and_writes(scop, array).0;
            let flows = deps::sources(scop, &reads);
            // Backwards, since a copied expression renumbers the nodes after it.
            for &read in reads.iter().rev() {
                let own: Vec<&Flow> = flows.iter().filter(|flow| flow.to == read).collect();
                let is_covered = scop.stmts[read.stmt].domain.is_subset(&deps::reached(scop, &flows, read));
                if is_covered && read_from_array(scop, read, &own) {
                    has_changed = true;
                } else if is_covered && recompute(scop, read, &own) {
                    has_changed = true;
                    if flows.iter().any(|flow| flow.from.stmt == read.stmt) {
                        break;
                    }
                }
            }
        }
        if !has_changed {
            break;
        }
        dead::drop_unused_scalars(scop);
    }
}

/// Whether nothing writes the cell of `since` before `read` runs. `back` leads from the
/// instances of `read` to those of `since`.
fn is_intact(scop: &Scop, since: AccessRef, read: AccessRef, back: &Map) -> bool {
    let (cell, array) = (scop.relation(since), scop.access(since).array);
    deps::has_exact_flow(scop, array)
        && deps::reads_and_writes(scop, array).1.into_iter().all(|write| {
            let after = back.then(&deps::in_order(scop, since, write, &cell.then(&scop.relation(write).reverse())));
            after.is_empty() || deps::in_order_by_level(scop, write, read, &after.reverse()).is_empty()
        })
}

fn read_from_array(scop: &mut Scop, read: AccessRef, flows: &[&Flow]) -> bool {
    let ty = scop.node(read).ty;
    let holders = |flow: &&Flow| {
        let (stmt, value, back) = (&scop.stmts[flow.from.stmt], scop.node(flow.from).inputs[0], flow.pairs.reverse());
        let holds = |&(id, access): &(NodeId, &Access)| {
            let has_value = if stmt.body[id].is_write() { stmt.body[id].inputs[0] == value } else { id == value };
            has_value && access.is_exact() && scop.arrays[access.array].is_memory() && stmt.body[id].ty == ty
        };
        stmt.accesses()
            .filter(holds)
            .map(|(node, _)| (AccessRef { node, ..flow.from }, back.clone()))
            .collect::<Vec<_>>()
    };
    let mut pieces: Vec<Vec<(AccessRef, Map)>> = flows.iter().map(holders).collect();
    if pieces.iter().any(Vec::is_empty) {
        return false;
    }
    pieces.iter_mut().for_each(|piece| piece.retain(|(since, back)| is_intact(scop, *since, read, back)));
    let cell = |(since, back): &(AccessRef, Map)| back.then(&scop.relation(*since));
    let found = pieces.iter().rev().flatten().find_map(|holder| {
        let access = scop.access(holder.0);
        let subscripts: Vec<PwAff> = cell(holder)
            .functions()
            .iter()
            .map(|function| Some(function.pieces().pop()?.to_pw()))
            .collect::<Option<_>>()?;
        let everywhere = Map::from_functions(&scop.stmts[read.stmt].domain.space(), &subscripts);
        let agrees = |other: &&(AccessRef, Map)| {
            scop.access(other.0).array == access.array && cell(other).is_subset(&everywhere)
        };
        let alignments: Vec<u32> = pieces
            .iter()
            .map(|piece| piece.iter().find(agrees).map(|other| scop.access(other.0).alignment))
            .collect::<Option<_>>()?;
        Some(Access { subscripts: Some(subscripts), alignment: alignments.into_iter().min()?, ..access.clone() })
    });
    found.map(|access| scop.stmts[read.stmt].body[read.node].op = Op::Read(access)).is_some()
}

fn recompute(scop: &mut Scop, read: AccessRef, flows: &[&Flow]) -> bool {
    let &[flow] = flows else { return false };
    let (producer, domain) = (scop.stmts[flow.from.stmt].clone(), scop.stmts[read.stmt].domain.clone());
    let slice = producer.slice([scop.node(flow.from).inputs[0]]);
    let can_move = |&id: &NodeId| match &producer.body[id].op {
        Op::Compute(operation) => operation.speculatable && !operation.slow,
        // A scalar that is read after its loop is no longer private to an iteration.
        Op::Read(access) => match scop.arrays[access.array].kind {
            ArrayKind::Scalar { phi, .. } => !phi && producer.common_depth(&scop.stmts[read.stmt]) == producer.depth(),
            _ => access.is_exact(),
        },
        op => matches!(op, Op::Invariant(_) | Op::Formula(_)),
    };
    let is_cheap = slice.iter().filter(|&&id| producer.body[id].operation().is_some()).count() <= CHEAP;
    if flow.from.stmt == read.stmt || !is_cheap || !slice.iter().all(can_move) {
        return false;
    }
    let back = flow.pairs.reverse();
    let same_loop = |dim: usize, function: &PwAff| {
        let own = (dim < domain.rank()).then(|| Aff::var(&domain.space(), dim));
        own.filter(|own| domain.is_subset(&function.sub(&own.to_pw()).zero_set()))
            .or_else(|| function.affine_on(&domain))
    };
    let functions: Option<Vec<Aff>> =
        back.functions().iter().enumerate().map(|(dim, function)| same_loop(dim, function)).collect();
    let reads_hold = slice
        .iter()
        .filter(|&&id| producer.body[id].is_read())
        .all(|&node| is_intact(scop, AccessRef { node, ..flow.from }, read, &back));
    let Some(functions) = functions.filter(|_| reads_hold) else { return false };
    let back = MultiAff::from_functions(&domain.space(), &scop.space(back.dim(Dim::Out)), &functions);

    let consumer = &mut scop.stmts[read.stmt];
    let start = consumer.body.len();
    let renumbered = |id: &NodeId| NodeId(start + slice.binary_search(id).expect("a slice holds its inputs"));
    for &id in &slice {
        let mut node = producer.body[id].clone();
        node.inputs = node.inputs.iter().map(renumbered).collect();
        node.map_functions(&|function| function.pullback(&back));
        node.claim.via = Some(node.claim.via.map_or(back.to_map(), |via| back.to_map().then(&via)));
        consumer.body.push(node);
    }
    let value = NodeId(consumer.body.len() - 1);
    consumer
        .body
        .iter_mut()
        .flat_map(|node| &mut node.inputs)
        .filter(|input| **input == read.node)
        .for_each(|input| *input = value);
    let order: Vec<NodeId> =
        (0..read.node.0).chain(start..=value.0).chain(read.node.0 + 1..start).map(NodeId).collect();
    consumer.keep(&order);
    true
}
