//! For the remark on a nest without a gain: what keeps its loops in their order, and what it costs as it is.

use super::contest::Contest;
use super::cost::{Cost, Sizes};
use super::graph::Graph;
use super::strides::{self, Stride};
use crate::decline::Pin;
use crate::deps;
use crate::model::{Access, AccessRef, ArrayKind, NodeId, Op, Opcode, Scop, Stmt, StmtId, ValueId};
use crate::target::Target;

pub struct Finding {
    pub pin: Pin,
    /// The instructions that it is about, the most telling first.
    pub sources: Vec<ValueId>,
}

/// For the simplified model of one nest.
pub fn find(scop: &Scop) -> Finding {
    let mut deepest: Vec<StmtId> = scop.stmt_ids().filter(|&id| scop.stmts[id].depth() == scop.depth()).collect();
    deepest.sort_by_key(|&id| std::cmp::Reverse(scop.stmts[id].body.len()));
    let in_any = |search: fn(&Scop, StmtId) -> Option<Finding>| deepest.iter().find_map(|&id| search(scop, id));
    let jumps = deepest.iter().any(|&id| jumps_through_memory(scop, &scop.stmts[id]));
    against_asked_lanes(scop)
        .or_else(|| in_any(loop_on_data))
        .or_else(|| in_any(recurrence))
        .or_else(|| in_any(against_interchange))
        .or_else(|| in_any(unknown_cell))
        .unwrap_or(Finding { pin: if jumps { Pin::NoBetterWalk } else { Pin::NoneNeeded }, sources: Vec::new() })
}

/// What the cost model expects of LLVM's code, for one run of the busiest statement at typical sizes.
pub fn cycles_per_iteration(scop: &Scop, target: Target) -> Option<f64> {
    let rival = Cost::of_rival(scop, &Graph::of(scop), target);
    let typical = Contest { scop, sizes: &Sizes::of(scop), rival: &rival, plan: &rival, gains: &[] }.at_typical_sizes();
    rival.baseline(&typical.params).cycles_per_instance()
}

fn jumps_through_memory(scop: &Scop, stmt: &Stmt) -> bool {
    let Some(innermost) = stmt.depth().checked_sub(1) else { return false };
    strides::in_memory(scop, stmt).any(|access| {
        // What is left of a loop that LLVM has unrolled fills the gaps.
        let covered: u64 = stmt.accesses().filter(|(_, own)| own.array == access.array).map(|(_, own)| own.cells).sum();
        let is_filled = |bytes: i128| bytes.abs() <= i128::from(covered * scop.arrays[access.array].element.bytes);
        access.subscripts.is_some()
            && strides::stride(scop, access, innermost) == Stride::Long
            && !step_bytes(scop, access, innermost).is_some_and(is_filled)
    })
}

/// How far an access moves in one step along a coordinate, if that is a constant.
fn step_bytes(scop: &Scop, access: &Access, dim: usize) -> Option<i128> {
    let slopes = strides::slopes(access, dim).into_iter().zip(&scop.arrays[access.array].strides);
    let moving = slopes.filter(|(slope, _)| *slope != Some(0));
    moving.map(|(slope, stride)| Some(i128::from(slope?) * stride.as_constant()?)).sum()
}

fn unknown_cell(scop: &Scop, id: StmtId) -> Option<Finding> {
    let (node, _) = scop.stmts[id].accesses().find(|(_, access)| access.subscripts.is_none())?;
    Some(Finding { pin: Pin::Gathers, sources: scop.stmts[id].body[node].source.into_iter().collect() })
}

/// The writes of a statement whose order matters. Those of `errno` and of sums in any order are left out.
fn ordered_writes(scop: &Scop, id: StmtId) -> Vec<AccessRef> {
    let reductions = scop.stmts[id].reductions();
    let writes = scop.stmts[id].writes().into_iter().filter(|&node| reductions.iter().all(|own| own.1 != node));
    let is_errno = |at: &AccessRef| matches!(scop.arrays[scop.access(*at).array].kind, ArrayKind::Errno { .. });
    writes.map(|node| AccessRef { stmt: id, node }).filter(|at| !is_errno(at)).collect()
}

/// The accesses that may share a cell with a write, in its loop at `depth`.
fn partners(scop: &Scop, write: AccessRef, depth: usize) -> Vec<AccessRef> {
    let mut found = scop.accesses_to(scop.access(write).array);
    found.retain(|&other| {
        scop.stmts[other.stmt].common_depth(&scop.stmts[write.stmt]) > depth
            && !scop.is_promised_apart(write, other, depth)
    });
    found
}

/// A dependence between a write and another access, which may be in doubt for want of a subscript.
fn dependence(scop: &Scop, write: AccessRef, other: AccessRef, pin: Pin) -> Finding {
    let stmt = &scop.stmts[write.stmt];
    let (own, value) = (&stmt.body[write.node], &stmt.body[stmt.body[write.node].inputs[0]]);
    let is_unknown = [write, other].iter().any(|&at| scop.access(at).subscripts.is_none());
    // The write of a scalar stands for a PHI, which has no line. What computes its value has one.
    let sources = [own.source, value.source.filter(|_| value.operation().is_some())].into_iter().flatten().collect();
    Finding { pin: if is_unknown { Pin::UnknownCell } else { pin }, sources }
}

fn against_asked_lanes(scop: &Scop) -> Option<Finding> {
    let pragma = scop.pragmas.iter().find(|pragma| pragma.asks_for_lanes)?;
    let inside = scop.stmt_ids().filter(|&id| pragma.holds(&scop.stmts[id]));
    let writes =
        inside.flat_map(|stmt| scop.stmts[stmt].writes().into_iter().map(move |node| AccessRef { stmt, node }));
    for write in writes.filter(|&write| scop.arrays[scop.access(write).array].is_ordered()) {
        let meets = |from, to| !deps::carried_at(scop, from, to, pragma.depth()).is_empty();
        let mut partners = partners(scop, write, pragma.depth()).into_iter();
        if let Some(other) = partners.find(|&other| meets(write, other) || meets(other, write)) {
            return Some(dependence(scop, write, other, Pin::AgainstLanes));
        }
    }
    None
}

fn loop_on_data(scop: &Scop, id: StmtId) -> Option<Finding> {
    let goes_back = |at: NodeId, op: &Op| matches!(op, Op::Branch(labels) if labels.iter().any(|&label| label < at));
    let (_, branch) = scop.stmts[id].nodes().find(|(at, node)| goes_back(*at, &node.op))?;
    Some(Finding { pin: Pin::LoopOnData, sources: branch.source.into_iter().collect() })
}

/// A value that one iteration of the innermost loop hands to a later one.
fn recurrence(scop: &Scop, id: StmtId) -> Option<Finding> {
    let stmt = &scop.stmts[id];
    let innermost = stmt.depth().checked_sub(1)?;
    for write in ordered_writes(scop, id) {
        let is_unknown = scop.access(write).subscripts.is_none();
        let waits = |&other: &AccessRef| {
            (is_unknown || scop.node(other).is_read()) && !deps::carried_at(scop, write, other, innermost).is_empty()
        };
        let Some(read) = partners(scop, write, innermost).into_iter().find(waits) else { continue };
        let target = scop.access(write);
        let value = stmt.body[write.node].inputs[0];
        if read.stmt != id || !scop.access(read).has_cells_of(target) || !adds_floats_to(stmt, value, read.node) {
            return Some(dependence(scop, write, read, Pin::Recurrence));
        }
        let is_only_one = (0..stmt.depth()).all(|dim| strides::stride(scop, target, dim) == Stride::None);
        let pin = if is_only_one { Pin::WholeSum } else { Pin::InnerSum };
        return Some(Finding { pin, sources: stmt.body[value].source.into_iter().collect() });
    }
    None
}

/// Whether `value` is `old` with floating-point terms added to it.
fn adds_floats_to(stmt: &Stmt, value: NodeId, old: NodeId) -> bool {
    let node = &stmt.body[value];
    let sums = match node.operation().map(|operation| operation.opcode) {
        Some(Opcode::FAdd) => &node.inputs[..],
        Some(Opcode::FSub) => &node.inputs[..1],
        Some(Opcode::FMulAdd) => &node.inputs[2..],
        _ => return false,
    };
    sums.iter().any(|&sum| sum == old || adds_floats_to(stmt, sum, old))
}

/// Where the innermost loop jumps: a pair that an outer loop carries, and that it would run backward.
fn against_interchange(scop: &Scop, id: StmtId) -> Option<Finding> {
    let stmt = &scop.stmts[id];
    if !jumps_through_memory(scop, stmt) {
        return None;
    }
    let innermost = stmt.depth() - 1;
    let goes_back = |from: AccessRef, to: AccessRef, depth: usize| {
        let [first, second] = [from, to].map(|at| &scop.stmts[at.stmt].counters[innermost]);
        !scop.is_promised_apart(from, to, depth)
            && !deps::carried_at(scop, from, to, depth).at_distance(first, second, None, Some(-1)).is_empty()
    };
    for write in ordered_writes(scop, id) {
        let pins = |&other: &AccessRef| {
            (0..innermost).any(|depth| goes_back(write, other, depth) || goes_back(other, write, depth))
        };
        if let Some(other) = partners(scop, write, innermost).into_iter().find(pins) {
            return Some(dependence(scop, write, other, Pin::AgainstInterchange));
        }
    }
    None
}
