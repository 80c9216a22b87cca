//! The work that a statement asks of the core in one iteration.

use super::chains::{chain_cycles, chain_loops};
use super::leaf::Carried;
use super::machine;
use super::registers::Kept;
use super::traffic::{Touch, Walk};
use crate::isl::Dim;
use crate::llvm::{OperationCost, TypeKind};
use crate::model::{Flag, LaneSum, Node, NodeId, Op, Opcode, Operation, Product, Stmt};
use crate::plan::product::varies;
use crate::plan::strides;
use crate::target::Target;
use std::iter::repeat_with;

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// With the index of its [`Touch`].
    Load(usize),
    Store(usize),
    /// An extension of an integer, which the instructions for sums of products make for free.
    Widen,
    Integer,
    IntegerChoice,
    IntegerProduct,
    Float,
    Divide,
    Call,
}

#[derive(Clone)]
pub struct Work {
    /// `None` if the statement has none for it.
    node: Option<NodeId>,
    pub task: Task,
    pub cost: OperationCost,
    /// The registers that its value fills. A vector in the source may take several.
    pub registers: f64,
    /// By loop: whether its value changes along it.
    pub moves: Vec<bool>,
    /// In a product: it is done for each result, not once while an operand is packed.
    pub is_in_tile: bool,
}

pub struct Body {
    pub work: Vec<Work>,
    pub kept: Vec<Kept>,
    pub carried: Carried,
    /// From a read of an array that it writes to that write.
    pub chain_cycles: f64,
    /// How many of the innermost loops one chain goes through.
    pub chain_loops: usize,
    /// It has become a sum in lanes.
    pub has_partial_sums: bool,
    lane_bytes: u64,
    /// If it adds up narrow integers: their bytes.
    term_bytes: Option<u64>,
    pub multiplies: bool,
    pub reads_bytes: bool,
    /// The terms of an unrolled sum that LLVM takes as one vector.
    pub unrolled_lanes: f64,
    /// Whether its reads and writes are near enough along the innermost loop for LLVM to vectorize that.
    has_near_accesses: bool,
    pub has_inner_loop: bool,
    /// By loop: whether its iterations may take different branches.
    pub branches: Vec<bool>,
}

const SIMPLE: OperationCost = OperationCost { scalar: 1, vector: 1, latency: 1 };

pub fn is_float(node: &Node) -> bool {
    matches!(node.ty.kind, TypeKind::Float(_))
}

/// Only a division by a constant cannot trap. It becomes a product, in vectors too.
fn is_by_a_constant(operation: Operation) -> bool {
    operation.opcode.is_integer_division() && operation.speculatable
}

/// Whether LLVM multiplies by a reciprocal instead, which it takes before the innermost loop.
fn becomes_a_product(node: &Node, movements: &[Vec<bool>]) -> bool {
    let moves_innermost = |input: usize| movements[node.inputs[input].0].last() == Some(&true);
    let is_free = |operation: Operation| operation.opcode == Opcode::FDiv && operation.flags.has(Flag::Reciprocal);
    node.operation().is_some_and(is_free) && moves_innermost(0) && !moves_innermost(1)
}

fn task_of(stmt: &Stmt, node: &Node, operation: Operation) -> Task {
    match operation.opcode {
        _ if !operation.vectorizable => Task::Call,
        _ if is_by_a_constant(operation) => Task::IntegerProduct,
        _ if operation.slow => Task::Divide,
        _ if is_float(node) || node.inputs.iter().any(|&input| is_float(&stmt.body[input])) => Task::Float,
        Opcode::SExt | Opcode::ZExt => Task::Widen,
        Opcode::SMin | Opcode::SMax | Opcode::UMin | Opcode::UMax => Task::IntegerChoice,
        Opcode::Mul => Task::IntegerProduct,
        _ => Task::Integer,
    }
}

pub fn cost_of(stmt: &Stmt, node: &Node, target: Target) -> OperationCost {
    let Some(operation) = node.operation() else { return SIMPLE };
    let like = |opcode| target.operations.get(opcode, node.ty.bytes);
    let cost = match task_of(stmt, node, operation) {
        Task::Call => Some(OperationCost { latency: machine::CALL_LATENCY_CYCLES, ..SIMPLE }),
        Task::Divide => like(operation.opcode).or(like(Opcode::FDiv)),
        Task::IntegerProduct if is_by_a_constant(operation) => like(Opcode::Mul).map(|product| OperationCost {
            scalar: product.scalar.saturating_add(machine::CONSTANT_DIVISION_OPERATIONS),
            vector: product.vector.saturating_add(2 * machine::CONSTANT_DIVISION_OPERATIONS),
            latency: product.latency.saturating_add(machine::CONSTANT_DIVISION_OPERATIONS),
        }),
        // A comparison and a choice become one instruction.
        Task::Float if operation.opcode != Opcode::Select => like(operation.opcode).or(like(Opcode::FAdd)),
        _ => like(operation.opcode),
    };
    cost.unwrap_or(SIMPLE)
}

/// For each node, and each loop, whether the node's value changes along it.
fn movements(stmt: &Stmt, directions: &[Vec<f64>]) -> Vec<Vec<bool>> {
    let mut all: Vec<Vec<bool>> = Vec::new();
    for node in &stmt.body {
        let functions: Vec<_> = match &node.op {
            Op::Formula(terms) => terms.iter().map(|(_, function)| function).collect(),
            _ => node.access().iter().flat_map(|access| access.subscripts.iter().flatten()).collect(),
        };
        let is_used = |&dim: &usize| functions.iter().any(|function| function.involves_dims(Dim::In, dim, 1));
        let dims: Vec<usize> = (0..stmt.depth()).filter(is_used).collect();
        // What is read from a cell that the statement writes may be new each time.
        let is_updated = node.is_read() && is_written(stmt, node);
        let moves = |(depth, direction): (usize, &Vec<f64>)| {
            is_updated
                || dims.iter().any(|&dim| direction[dim] != 0.0)
                || node.inputs.iter().any(|input| all.get(input.0).is_none_or(|moves| moves[depth]))
        };
        all.push(directions.iter().enumerate().map(moves).collect());
    }
    all
}

fn is_written(stmt: &Stmt, read: &Node) -> bool {
    let array = |node: &Node| node.access().map(|access| access.array);
    stmt.body.iter().any(|node| node.is_write() && array(node) == array(read))
}

/// The narrowest integers that the statement loads. Bytes are widened once before they are multiplied.
fn narrowest_term(stmt: &Stmt, touches: &[Touch]) -> Option<u64> {
    let loaded = touches.iter().map(|touch| &stmt.body[touch.node]).filter(|node| node.is_read());
    let bytes = loaded.filter(|node| matches!(node.ty.kind, TypeKind::Int(_))).map(|node| node.ty.bytes).min()?;
    (bytes < 4).then_some(if multiplies(stmt) { 2 } else { bytes })
}

fn multiplies(stmt: &Stmt) -> bool {
    stmt.body.iter().filter_map(Node::operation).any(|operation| operation.opcode == Opcode::Mul)
}

/// How many terms a sum has whose order is free, and for which there are as many reads of one array.
fn unrolled_terms(stmt: &Stmt, touches: &[Touch]) -> usize {
    let is_addition =
        |operation: &Operation| operation.reducer.is_some() && !matches!(operation.opcode, Opcode::Mul | Opcode::FMul);
    let additions = stmt.body.iter().filter_map(Node::operation).filter(is_addition).count();
    let reads = touches.iter().map(|touch| (touch.group_bytes / stmt.body[touch.node].ty.bytes.max(1) as f64) as usize);
    reads.max().unwrap_or(0).min(additions + 1)
}

/// What comes into the innermost loop from before it, or from the iteration before in a register.
fn kept_values(stmt: &Stmt, touches: &[Touch], movements: &[Vec<bool>]) -> Vec<Kept> {
    let changes = |id: NodeId| movements[id.0].last() == Some(&true);
    let mut kept = Vec::new();
    for (id, node) in stmt.nodes() {
        let stays = match touches.iter().find(|touch| touch.node == id) {
            Some(touch) => !movements[id.0].is_empty() && !touch.moves_innermost(),
            None => !changes(id) || (node.is_read() && is_written(stmt, node)),
        };
        let is_immediate = matches!(node.op, Op::Invariant(_)) && !is_float(node);
        if stays && !is_immediate && stmt.nodes().any(|(user, own)| changes(user) && own.inputs.contains(&id)) {
            kept.push(Kept { is_float: is_float(node), moves: movements[id.0].clone() });
        }
    }
    kept
}

impl Body {
    pub fn of(
        stmt: &Stmt,
        touches: &[Touch],
        directions: &[Vec<f64>],
        carried: Carried,
        product: Option<&Product>,
        target: Target,
    ) -> Body {
        let lane_bytes = strides::lane_bytes(stmt);
        let is_mixed = |id, product: &Product| varies(stmt, id, product.row) && varies(stmt, id, product.column);
        let (mut work, movements) = (Vec::new(), movements(stmt, directions));
        let kept = kept_values(stmt, touches, &movements);
        for (id, node) in stmt.nodes() {
            let mut moves = movements[id.0].clone();
            let task = match (touches.iter().position(|touch| touch.node == id), node.operation()) {
                (Some(touch), _) => {
                    moves = (0..directions.len()).map(|depth| touches[touch].walk(depth) != Walk::Stays).collect();
                    if node.is_read() { Task::Load(touch) } else { Task::Store(touch) }
                }
                (None, Some(_)) if becomes_a_product(node, &movements) => Task::Float,
                (None, Some(operation)) => task_of(stmt, node, operation),
                (None, None) if matches!(node.op, Op::Formula(_) | Op::Phi(_) | Op::Branch(_)) => Task::Integer,
                (None, None) => continue,
            };
            let registers =
                node.ty.bytes.div_ceil(target.vector_bytes.max(machine::SCALAR_REGISTER_BYTES)).max(1) as f64;
            let is_in_tile = product.is_some_and(|product| is_mixed(id, product));
            let cost = if becomes_a_product(node, &movements) { SIMPLE } else { cost_of(stmt, node, target) };
            work.push(Work { node: Some(id), task, cost, registers, moves, is_in_tile });
        }
        let term_bytes = narrowest_term(stmt, touches);
        let terms = Some(unrolled_terms(stmt, touches)).filter(|&terms| terms >= machine::LEAST_UNROLLED_TERMS);
        let most_lanes = target.vector_bytes / term_bytes.unwrap_or(lane_bytes);
        let is_near = |touch: &Touch| directions.len().checked_sub(1).is_none_or(|innermost| touch.is_near(innermost));
        let branches_along =
            |depth: usize| stmt.nodes().any(|(id, node)| matches!(node.op, Op::Branch(_)) && movements[id.0][depth]);
        Body {
            branches: (0..directions.len()).map(branches_along).collect(),
            work,
            kept,
            carried,
            chain_cycles: chain_cycles(stmt, touches, target),
            chain_loops: chain_loops(stmt, directions),
            has_partial_sums: false,
            lane_bytes,
            term_bytes,
            multiplies: multiplies(stmt),
            reads_bytes: stmt.body.iter().any(|node| node.is_read() && node.ty.bytes == 1),
            unrolled_lanes: terms.map_or(1, |terms| (terms as u64).min(most_lanes).max(1)) as f64,
            has_near_accesses: touches.iter().all(is_near),
            has_inner_loop: stmt.has_inner_loop(),
        }
    }

    /// Adds the divisions that only the source has. They may trap, so LLVM neither hoists nor vectorizes them.
    pub fn divide_as_the_source(&mut self, stmt: &Stmt, loops: usize, target: Target) {
        let cost = target.operations.get(Opcode::FDiv, 4).unwrap_or(SIMPLE);
        let division = || Work {
            node: None,
            task: Task::Divide,
            cost,
            registers: 1.0,
            moves: vec![true; loops],
            is_in_tile: false,
        };
        self.work.extend(repeat_with(division).take(stmt.spared_divisions));
        self.has_near_accesses &= stmt.spared_divisions == 0;
    }

    /// Keeps the work on the pieces of a sum. One instruction for each vector of partial sums takes the rest's place.
    pub fn sum_in_lanes(&mut self, stmt: &Stmt, sum: &LaneSum) {
        let on_pieces = stmt.slice(sum.dot.operands.map(|operand| operand.value));
        let work_of = |id: NodeId| self.work.iter().find(|work| work.node == Some(id)).expect("it is work");
        let simple = |like: NodeId| Work { task: Task::Integer, cost: SIMPLE, ..work_of(like).clone() };
        let mut more = vec![simple(stmt.body[sum.write].inputs[0]); sum.partial_sums(stmt) as usize];
        for (side, operand) in sum.dot.operands.iter().enumerate() {
            let is_widened = stmt.body[operand.value].ty.bytes < sum.dot.kind.piece_bytes();
            more.extend((is_widened || sum.dot.is_flipped(stmt, side)).then(|| simple(operand.value)));
        }
        self.work
            .retain(|work| work.node.is_some_and(|id| on_pieces.contains(&id) || id == sum.read || id == sum.write));
        self.work.extend(more);
        (self.carried, self.has_partial_sums) = (Carried::Reduction, true);
        self.chain_cycles = machine::DOT_LATENCY_CYCLES;
    }

    /// Whether LLVM would vectorize an innermost loop around it.
    pub fn suits_llvm(&self) -> bool {
        let has_call = self.work.iter().any(|work| work.task == Task::Call);
        self.carried != Carried::Chain && self.has_near_accesses && !has_call && !self.has_inner_loop
    }

    pub fn is_narrow_sum(&self) -> bool {
        self.carried == Carried::Reduction && self.term_bytes.is_some_and(|bytes| bytes < self.lane_bytes)
    }

    /// Sums of narrow integers have instructions that take a whole vector of the terms. For a loop of
    /// products, LLVM uses those only on AArch64.
    pub fn lanes_for_llvm(&self, target: Target) -> u64 {
        match self.term_bytes.filter(|_| self.is_narrow_sum()) {
            Some(_) if self.multiplies && target.dots.pairs => {
                target.preferred_vector_bytes.min(target.vector_bytes) / self.lane_bytes
            }
            Some(bytes) => target.vector_bytes / bytes,
            None => target.vector_bytes / self.lane_bytes,
        }
    }
}
