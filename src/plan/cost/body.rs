//! The time of the core for a loop body: that of its busiest unit, or else of its chain of dependences.

use super::leaf::{Carried, Leaf, Run};
use super::machine::{self, Item};
use super::registers::{self, Kept};
use super::traffic::{Touch, Walk};
use super::{Compiler, Cycles};
use crate::isl::Dim;
use crate::llvm::{OperationCost, TypeKind};
use crate::model::{Access, Flag, LaneSum, Node, NodeId, Op, Opcode, Operation, Product, Reducer, Stmt};
use crate::plan::product::varies;
use crate::plan::strides;
use crate::target::Target;
use std::iter::repeat_with;

#[derive(Clone, Copy, PartialEq)]
enum Task {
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
struct Work {
    /// `None` if the statement has none for it.
    node: Option<NodeId>,
    task: Task,
    cost: OperationCost,
    /// The registers that its value fills. A vector in the source may take several.
    registers: f64,
    /// By loop: whether its value changes along it.
    moves: Vec<bool>,
    /// In a product: it is done for each result, not once while an operand is packed.
    is_in_tile: bool,
}

pub struct Body {
    work: Vec<Work>,
    pub kept: Vec<Kept>,
    pub carried: Carried,
    /// From a read of an array that it writes to that write.
    chain_cycles: f64,
    /// How many of the innermost loops one chain goes through.
    chain_loops: usize,
    /// It has become a sum in lanes.
    has_partial_sums: bool,
    lane_bytes: u64,
    /// If it adds up narrow integers: their bytes.
    term_bytes: Option<u64>,
    multiplies: bool,
    reads_bytes: bool,
    /// The terms of an unrolled sum that LLVM takes as one vector.
    unrolled_lanes: f64,
    /// Whether its reads and writes are near enough along the innermost loop for LLVM to vectorize that.
    has_near_accesses: bool,
    has_inner_loop: bool,
    /// By loop: whether its iterations may take different branches.
    branches: Vec<bool>,
}

/// Operations for each unit of the core, and cycles of the divider.
#[derive(Clone, Copy, Default)]
struct Load {
    issued: f64,
    vector: f64,
    loads: f64,
    stores: f64,
    divider: f64,
}

impl Load {
    fn add(&mut self, other: Load, times: f64) {
        self.issued += other.issued * times;
        self.vector += other.vector * times;
        self.loads += other.loads * times;
        self.stores += other.stores * times;
        self.divider += other.divider * times;
    }

    fn cycles(&self) -> Cycles {
        let units = [
            (Item::Issue, self.issued),
            (Item::Vector, self.vector),
            (Item::Load, self.loads),
            (Item::Store, self.stores),
            (Item::Divide, self.divider),
        ];
        units.into_iter().map(|(unit, count)| unit * count).fold(Cycles::NONE, Cycles::max)
    }
}

const SIMPLE: OperationCost = OperationCost { scalar: 1, vector: 1, latency: 1 };

fn is_float(node: &Node) -> bool {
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

fn cost_of(stmt: &Stmt, node: &Node, target: Target) -> OperationCost {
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
fn chain_cycles(stmt: &Stmt, touches: &[Touch], target: Target) -> f64 {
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
fn chain_loops(stmt: &Stmt, directions: &[Vec<f64>]) -> usize {
    let moves_result =
        |dim: usize| strides::written(stmt).flat_map(|write| strides::slopes(write, dim)).any(|own| own != Some(0));
    let keeps_result = |direction: &&Vec<f64>| (0..stmt.depth()).all(|dim| direction[dim] == 0.0 || !moves_result(dim));
    directions.iter().rev().take_while(keeps_result).count().max(1)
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

    fn is_narrow_sum(&self) -> bool {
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

    /// The vector operations of a product's tile for each vector of results and each term.
    pub fn mixed_operations(&self) -> f64 {
        let mixed = self.work.iter().filter(|work| work.is_in_tile);
        let mut load = Load::default();
        for work in mixed.filter(|work| !matches!(work.task, Task::Load(_) | Task::Store(_))) {
            load.add(vector_load(work, 1.0, Walk::Stays), 1.0);
        }
        load.vector.max(1.0)
    }
}

fn scalar_load(work: &Work) -> Load {
    let (one, cost) = (Load { issued: 1.0, ..Load::default() }, f64::from(work.cost.scalar));
    match work.task {
        Task::Load(_) => Load { loads: 1.0, ..one },
        Task::Store(_) => Load { stores: 1.0, ..one },
        Task::Widen => Load::default(),
        Task::Integer | Task::IntegerProduct => Load { issued: cost, ..one },
        Task::IntegerChoice => Load { issued: 2.0, ..one },
        Task::Float => Load { vector: cost, ..one },
        Task::Divide => Load { divider: cost, ..one },
        Task::Call => Load { issued: machine::CALL_OPERATIONS, ..one },
    }
}

fn arithmetic(count: f64) -> Load {
    Load { issued: count, vector: count, ..Load::default() }
}

/// For a whole vector. Cells that are not neighbours are moved one by one, and shuffled.
fn vector_load(work: &Work, lanes: f64, walk: Walk) -> Load {
    let cost = f64::from(work.cost.vector);
    let lane_by_lane = (lanes, lanes * machine::LANE_MOVE_OPERATIONS);
    let (pieces, shuffles) = match (work.task, walk) {
        (Task::Load(_) | Task::Store(_), Walk::Along(1.0) | Walk::Stays) => (1.0, 0.0),
        (Task::Load(_), Walk::Along(step)) => (step, step - 1.0),
        (Task::Load(_) | Task::Store(_) | Task::Call, _) => lane_by_lane,
        (Task::Divide, _) if work.cost.vector == u8::MAX => lane_by_lane,
        (Task::Divide, _) => return Load { divider: cost, ..arithmetic(1.0) },
        (Task::Widen | Task::Integer | Task::IntegerChoice | Task::IntegerProduct | Task::Float, _) => {
            return arithmetic(cost);
        }
    };
    let mut load = arithmetic(shuffles);
    load.add(scalar_load(work), pieces);
    load
}

/// Whether an access is under a condition that differs between the lanes of a loop.
fn is_under_a_mask(leaf: &Leaf, touch: usize, depth: usize) -> bool {
    leaf.touches[touch].is_conditional && leaf.body.branches[depth]
}

/// In whole blocks, a vector takes one move and a shuffle in each round. What they leave over goes lane by lane.
fn transposed_load(run: &Run, depth: usize, work: &Work) -> Load {
    let lanes = run.leaf.loops[depth].lanes;
    let (rows, columns) = (run.trips[depth], run.trips[run.trips.len() - 1]);
    let whole_vectors =
        if run.leaf.loops[depth].ends_in_scalars { 1.0 } else { (rows / lanes).floor() / (rows / lanes).ceil() };
    let in_blocks = whole_vectors * (columns / lanes).floor() * lanes / columns;
    let rounds = lanes.log2();
    let mut load = Load::default();
    load.add(scalar_load(work), in_blocks);
    load.add(arithmetic(rounds * machine::LANE_MOVE_OPERATIONS), in_blocks);
    load.add(vector_load(work, lanes, Walk::Across), 1.0 - in_blocks);
    load
}

/// How often a piece of work is done in one pass through a loop: jammed iterations share what is the same in them.
fn repeats(run: &Run, depth: usize, moves: bool, compiler: Compiler) -> f64 {
    let (trips, lanes) = (run.trips[depth], run.leaf.loops[depth].lanes);
    match (moves, compiler) {
        (false, _) => trips / run.together(depth),
        (true, Compiler::Ours) => run.leaf.loops[depth].passes(trips).min(trips),
        // LLVM's vector loops end in narrower ones, and those in scalar ones.
        (true, Compiler::Llvm) => (trips / lanes).floor() + ((trips % lanes).round() as u32).count_ones() as f64,
    }
}

/// The part of the passes through a loop in lanes that are single iterations.
fn scalar_share(run: &Run, depth: usize) -> f64 {
    let (own, trips) = (run.leaf.loops[depth], run.trips[depth]);
    own.scalar_passes(trips) / own.passes(trips).max(1.0)
}

/// All that the instances of a leaf ask of the core.
fn load_of(run: &Run, compiler: Compiler) -> Load {
    let (leaf, mut total) = (run.leaf, Load::default());
    let lane_depth = leaf.loops.iter().position(|own| own.lanes > 1.0);
    let is_unrolled = compiler == Compiler::Llvm && lane_depth.is_none() && leaf.body.unrolled_lanes > 1.0;
    let is_narrow_sum = compiler == Compiler::Llvm && (is_unrolled || leaf.body.is_narrow_sum());
    for work in &leaf.body.work {
        // Work is hoisted out of the inner loops along which it stays the same.
        let loops = work.moves.iter().rposition(|&moves| moves).map_or(0, |depth| depth + 1);
        let mut times: f64 = (0..loops).map(|depth| repeats(run, depth, work.moves[depth], compiler)).product();
        if leaf.body.has_inner_loop {
            times *= machine::HIDDEN_LOOP_ITERATIONS;
        }
        if is_unrolled {
            times /= leaf.body.unrolled_lanes;
        }
        let load = match (lane_depth.filter(|&depth| work.moves[depth]), work.task) {
            (_, Task::Widen) if is_narrow_sum && !(leaf.body.multiplies && leaf.body.reads_bytes) => continue,
            (Some(_), Task::Widen) if is_narrow_sum => arithmetic(machine::HALF_VECTOR_OPERATIONS),
            (_, Task::IntegerProduct) if is_narrow_sum => arithmetic(1.0),
            (None, _) => scalar_load(work),
            (Some(depth), Task::Load(touch) | Task::Store(touch))
                if !leaf.touches[touch].is_near(depth)
                    && leaf.touches[touch].can_be_transposed(leaf.loops.len() - 1) =>
            {
                transposed_load(run, depth, work)
            }
            (Some(depth), Task::Load(touch) | Task::Store(touch))
                if is_under_a_mask(leaf, touch, depth)
                    && leaf.loops[depth].ends_in_scalars
                    && compiler == Compiler::Ours =>
            {
                vector_load(work, leaf.loops[depth].lanes, Walk::Across)
            }
            (Some(depth), Task::Load(touch) | Task::Store(touch)) => {
                let touch = &leaf.touches[touch];
                vector_load(
                    work,
                    leaf.loops[depth].lanes,
                    if touch.is_near(depth) { touch.walk(depth) } else { Walk::Across },
                )
            }
            (Some(depth), _) => vector_load(work, leaf.loops[depth].lanes, Walk::Stays),
        };
        let scalar = lane_depth.filter(|_| compiler == Compiler::Ours).map_or(0.0, |depth| scalar_share(run, depth));
        total.add(load, times * work.registers * run.scale * (1.0 - scalar));
        total.add(scalar_load(work), times * work.registers * run.scale * scalar);
    }
    if is_unrolled {
        total.vector += Item::AcrossLanes.cycles() / Item::Vector.cycles() * run.instances();
    }
    total
}

/// The cycles that a leaf's chain takes, if the body around it has `operations` in all.
fn waiting_cycles(run: &Run, operations: f64, compiler: Compiler) -> f64 {
    let (body, depth) = (&run.leaf.body, run.trips.len());
    let Some(innermost) = run.leaf.loops.last() else { return 0.0 };
    if body.carried == Carried::Nothing
        || (innermost.lanes > 1.0 && !body.has_partial_sums)
        || (compiler == Compiler::Llvm && body.unrolled_lanes > 1.0)
    {
        return 0.0;
    }
    // The core starts on the next chain while it waits in this one.
    let chains = run.starts(depth - body.chain_loops);
    let overlap = 1.0 + machine::WINDOW_OPERATIONS * chains / operations;
    body.chain_cycles * run.starts(depth - 1) * run.trips[depth - 1] / innermost.lanes / overlap
}

/// A row of results in memory, to which the next run of the innermost loop adds, must be stored first.
/// A masked store must even reach the cache.
fn waiting_for_memory(run: &Run, compiler: Compiler) -> Cycles {
    let [.., outer, innermost] = run.leaf.loops[..] else { return Cycles::NONE };
    let depth = run.trips.len() - 1;
    let is_added_to = |work: &Work| {
        let Task::Store(touch) = work.task else { return false };
        work.moves[depth] && run.leaf.touches[touch].walk(depth - 1) == Walk::Stays
    };
    if !run.leaf.body.work.iter().any(is_added_to) {
        return Cycles::NONE;
    }
    let is_masked = compiler == Compiler::Ours && innermost.lanes > 1.0;
    let reload = if is_masked { Item::MaskedReload } else { Item::Reload };
    let copies = run.together(depth - 1).min(outer.copies);
    (reload * 1.0 + Item::Latency * (copies * run.leaf.body.chain_cycles)) * run.starts(depth)
}

/// Short rows that are updated in place are taken to be neighbours. A load from one then overlaps the masked store that
/// ends the row before, and waits for that to reach the cache.
fn waiting_for_row_ends(run: &Run, target: Target) -> Cycles {
    let Some(depth) = run.trips.len().checked_sub(1) else { return Cycles::NONE };
    let touches = &run.leaf.touches;
    let (lanes, trips) = (run.leaf.loops[depth].lanes, run.trips[depth]);
    let ends_in_a_mask = !target.slow_masked_stores && trips % lanes > 0.0;
    let is_updated_under_a_mask = |work: &Work| {
        let Task::Store(touch) = work.task else { return false };
        let loads_it =
            |other: &Work| matches!(other.task, Task::Load(own) if touches[own].array == touches[touch].array);
        let is_masked = ends_in_a_mask || is_under_a_mask(run.leaf, touch, depth);
        is_masked && work.moves[depth] && run.leaf.body.work.iter().any(loads_it)
    };
    let has_short_rows = run.leaf.hosts.iter().all(Option::is_none) && trips < machine::SHORT_ROW_ITERATIONS;
    if has_short_rows && lanes > 1.0 && run.leaf.body.work.iter().any(is_updated_under_a_mask) {
        Item::MaskedReload * run.starts(depth)
    } else {
        Cycles::NONE
    }
}

/// For one start of the innermost loop around a leaf, beyond that of a plain loop.
fn start_cycles(run: &Run, compiler: Compiler) -> Cycles {
    let Some((innermost, outer)) = run.leaf.loops.split_last() else { return Cycles::NONE };
    let copies: f64 = outer.iter().enumerate().map(|(depth, own)| (run.together(depth) / own.lanes).max(1.0)).product();
    let mut cycles = Item::CopyStart * (copies - 1.0);
    if innermost.lanes > 1.0 {
        cycles += if compiler == Compiler::Llvm { Item::RivalVectorStart } else { Item::VectorStart } * 1.0;
        cycles += Item::AcrossLanes * (copies * f64::from(run.leaf.body.carried == Carried::Reduction));
    }
    let fringes = &run.leaf.fringes;
    let in_fringes = fringes.iterations.min(copies * run.trips[outer.len()]);
    let in_full =
        Item::FringeStart * fringes.starts + Item::FringeOperation * (in_fringes * fringe_operations(run.leaf));
    let in_outer_fringes = fringes.outer_share(&run.trips) * copies * run.trips[outer.len()];
    cycles + in_full * run.fringed + Item::FringeOperation * (in_outer_fringes * fringe_operations(run.leaf))
}

/// In one iteration of a fringe. Its mask keeps accesses inside the loop, and those whose lanes are no
/// neighbours take about an operation for each lane.
fn fringe_operations(leaf: &Leaf) -> f64 {
    let operations = leaf.body.work.len() as f64;
    let Some(depth) = leaf.loops.iter().position(|own| own.lanes > 1.0) else { return operations };
    let is_scattered = |touch: &&Touch| !matches!(touch.walk(depth), Walk::Stays | Walk::Along(1.0));
    operations + leaf.loops[depth].lanes * leaf.touches.iter().filter(is_scattered).count() as f64
}

/// For all runs of the leaves of an innermost loop, or for one leaf that lies beside loops.
pub fn cycles(leaves: &[Run], compiler: Compiler, target: Target) -> Cycles {
    let (mut load, mut iterations, mut starts) = (Load::default(), 0.0_f64, Cycles::NONE);
    for run in leaves {
        load.add(load_of(run, compiler), 1.0);
        let depth = run.trips.len();
        iterations = iterations.max(run.starts(depth));
        starts = starts.max(start_cycles(run, compiler) * run.starts(depth.saturating_sub(1)));
    }
    let spills = registers::spills(leaves.iter().map(|run| run.leaf), target);
    let is_unrolled =
        compiler == Compiler::Llvm && leaves.iter().all(|run| run.leaf.loops.iter().all(|own| own.lanes == 1.0));
    let counting = machine::ITERATION_OPERATIONS / if is_unrolled { machine::UNROLLED_ITERATIONS } else { 1.0 };
    load.add(Load { issued: counting + spills, loads: spills, ..Load::default() }, iterations);
    let waits = leaves.iter().map(|run| Item::Latency * waiting_cycles(run, load.issued, compiler));
    let waits = waits.chain(leaves.iter().map(|run| waiting_for_memory(run, compiler)));
    let has_masks = compiler == Compiler::Ours && target.masks;
    let waits = waits.chain(leaves.iter().filter(|_| has_masks).map(|run| waiting_for_row_ends(run, target)));
    waits.fold(load.cycles(), Cycles::max) + starts
}
