//! The chain of dependences through a statement: how long it is, and whether LLVM can break it into lanes.

use super::body::{cost_of, is_float};
use super::traffic::Touch;
use crate::model::{Access, Flag, Node, NodeId, Op, Opcode, Operation, Reducer, Stmt};
use crate::plan::strides;
use crate::target::Target;

fn moves_innermost(touches: &[Touch], id: NodeId) -> bool {
    touches.iter().any(|touch| touch.node == id && touch.moves_innermost())
}

/// Whether a node reads what the statement may have written in the iteration before. Beside a sum that stays in
/// its cell, a read that moves through the same array is of other cells.
fn is_fed_back(stmt: &Stmt, touches: &[Touch], id: NodeId) -> bool {
    let Op::Read(read) = &stmt.body[id].op else { return false };
    let mut writes = stmt.accesses().filter(|&(own, write)| stmt.body[own].is_write() && write.array == read.array);
    writes.any(|(write, _)| moves_innermost(touches, write) || !moves_innermost(touches, id))
}

/// The longest path from a read that is fed back to a write of such an array. If there is none, the chain goes through
/// other statements, and any path counts.
pub fn chain_cycles(stmt: &Stmt, touches: &[Touch], target: Target) -> f64 {
    let fed_back: Vec<_> = stmt.accesses().filter(|&(id, _)| is_fed_back(stmt, touches, id)).collect();
    let (mut ready, mut longest): (Vec<Option<f64>>, f64) = (Vec::new(), 0.0);
    for (id, node) in stmt.nodes() {
        let is_start = node.is_read() && (fed_back.is_empty() || fed_back.iter().any(|&(read, _)| read == id));
        let inputs = node.inputs.iter().filter_map(|input| *ready.get(input.0)?).reduce(f64::max);
        let own = node.operation().map_or(0.0, |_| cost_of(stmt, node, target).latency.into());
        ready.push(if is_start { Some(0.0) } else { inputs.map(|inputs| inputs + own) });
        let closes = |write: &Access| fed_back.iter().any(|(_, read)| read.array == write.array);
        if fed_back.is_empty() || node.access().is_some_and(closes) {
            longest = longest.max(ready[id.0].unwrap_or(0.0));
        }
    }
    longest
}

/// A sum over several loops is one chain.
pub fn chain_loops(stmt: &Stmt, directions: &[Vec<f64>]) -> usize {
    let moves_result =
        |dim: usize| strides::written(stmt).flat_map(|write| strides::slopes(write, dim)).any(|own| own != Some(0));
    let keeps_result = |direction: &&Vec<f64>| (0..stmt.depth()).all(|dim| direction[dim] == 0.0 || !moves_result(dim));
    directions.iter().rev().take_while(keeps_result).count().max(1)
}

/// Whether LLVM takes the statement for a reduction along the innermost loop. It knows more kinds than
/// the model does: differences, and choices of the least or the greatest.
pub fn is_reduction_for_llvm(stmt: &Stmt, touches: &[Touch]) -> bool {
    let is_free = |node: &Node, operation: Operation| match operation.opcode {
        // `fmin`, `fmax` and their like.
        Opcode::Lanewise if is_float(node) && node.inputs.len() == 2 => !operation.slow,
        Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FMulAdd => operation.flags.has(Flag::Reassociate),
        Opcode::Sub | Opcode::Select | Opcode::Trunc | Opcode::SExt | Opcode::ZExt => true,
        _ => operation.reducer.is_some() || (operation.flags.has(Flag::NoNans) && !operation.slow),
    };
    let (mut is_on_chain, mut reducers): (Vec<bool>, Vec<Reducer>) = Default::default();
    for (id, node) in stmt.nodes() {
        let is_result = node.is_write() || is_fed_back(stmt, touches, id);
        let is_fed = node.inputs.iter().any(|input| is_on_chain.get(input.0) == Some(&true));
        let moves = moves_innermost(touches, id);
        if (is_result && moves) || (is_fed && node.operation().is_some_and(|operation| !is_free(node, operation))) {
            return false;
        }
        if is_fed {
            reducers.extend(reducers_of(node, &is_on_chain));
        }
        is_on_chain.push(is_result || is_fed);
    }
    // A hash or Horner's rule, `s * a + x`, mixes two kinds.
    stmt.writes().len() == 1 && reducers.iter().all(|&own| own == reducers[0])
}

/// How a node on a chain combines the value so far.
fn reducers_of(node: &Node, is_on_chain: &[bool]) -> Vec<Reducer> {
    let is_a_factor = || node.inputs[..2].iter().any(|input| is_on_chain.get(input.0) == Some(&true));
    match node.operation() {
        Some(Operation { opcode: Opcode::FMulAdd, .. }) if is_a_factor() => vec![Reducer::Mul, Reducer::Add],
        Some(Operation { opcode: Opcode::Sub | Opcode::FSub, .. }) => vec![Reducer::Add],
        other => other.and_then(|operation| operation.reducer).into_iter().collect(),
    }
}
