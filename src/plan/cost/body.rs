//! The time of the core for a loop body: that of its busiest unit, or else of its chain of dependences.

use super::leaf::{Carried, Run};
use super::traffic::{Touch, Walk};
use super::{Compiler, machine};
use crate::isl::Dim;
use crate::llvm::TypeKind;
use crate::model::{Node, Op, Opcode, Operation, Stmt};
use crate::target::Target;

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

struct Work {
    task: Task,
    bytes: f64,
    /// By loop: whether its value changes along it.
    moves: Vec<bool>,
}

pub struct Body {
    work: Vec<Work>,
    carried: Carried,
    /// From a read of an array that it writes to that write.
    chain_cycles: f64,
    lane_bytes: u64,
    /// If it adds up narrow integers: their bytes.
    term_bytes: Option<u64>,
    /// The terms of an unrolled sum that LLVM takes as one vector.
    unrolled_lanes: f64,
    /// Whether its reads and writes are near enough along the innermost loop for LLVM to vectorize that.
    has_near_accesses: bool,
    has_inner_loop: bool,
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

    fn cycles(&self) -> f64 {
        let units = [
            self.issued / machine::ISSUED_OPERATIONS,
            self.vector / machine::VECTOR_OPERATIONS,
            self.loads / machine::LOADS,
            self.stores / machine::STORES,
        ];
        units.into_iter().fold(self.divider, f64::max)
    }
}

fn is_float(node: &Node) -> bool {
    matches!(node.ty.kind, TypeKind::Float(_))
}

fn task_of(stmt: &Stmt, node: &Node, operation: Operation) -> Task {
    match operation.opcode {
        _ if !operation.vectorizable => Task::Call,
        _ if operation.slow => Task::Divide,
        _ if is_float(node) || node.inputs.iter().any(|&input| is_float(&stmt.body[input])) => Task::Float,
        Opcode::SExt | Opcode::ZExt => Task::Widen,
        Opcode::SMin | Opcode::SMax | Opcode::UMin | Opcode::UMax => Task::IntegerChoice,
        Opcode::Mul => Task::IntegerProduct,
        _ => Task::Integer,
    }
}

fn latency(task: Task) -> f64 {
    match task {
        Task::Load(_) | Task::Store(_) => 0.0,
        Task::Widen | Task::Integer => machine::INTEGER_LATENCY_CYCLES,
        Task::IntegerChoice => machine::CHOICE_LATENCY_CYCLES,
        Task::IntegerProduct => machine::MULTIPLY_LATENCY_CYCLES,
        Task::Float => machine::FLOAT_LATENCY_CYCLES,
        Task::Divide | Task::Call => machine::DIVIDE_LATENCY_CYCLES,
    }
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

/// The longest path from a read of an array that the statement writes, or else from any read.
fn chain_cycles(stmt: &Stmt) -> f64 {
    let feeds_itself = stmt.body.iter().any(|node| node.is_read() && is_written(stmt, node));
    let mut ready: Vec<Option<f64>> = Vec::new();
    for node in &stmt.body {
        let is_start = node.is_read() && (!feeds_itself || is_written(stmt, node));
        let inputs = node.inputs.iter().filter_map(|input| *ready.get(input.0)?).reduce(f64::max);
        let own = node.operation().map_or(0.0, |operation| latency(task_of(stmt, node, operation)));
        ready.push(if is_start { Some(0.0) } else { inputs.map(|inputs| inputs + own) });
    }
    ready.into_iter().flatten().fold(0.0, f64::max)
}

/// The narrowest integers that the statement loads. Bytes are widened once before they are multiplied.
fn narrowest_term(stmt: &Stmt, touches: &[Touch]) -> Option<u64> {
    let loaded = touches.iter().map(|touch| &stmt.body[touch.node]).filter(|node| node.is_read());
    let bytes = loaded.filter(|node| matches!(node.ty.kind, TypeKind::Int(_))).map(|node| node.ty.bytes).min()?;
    let multiplies = stmt.body.iter().filter_map(Node::operation).any(|operation| operation.opcode == Opcode::Mul);
    (bytes < 4).then_some(if multiplies { 2 } else { bytes })
}

/// How many terms a sum has whose order is free, and for which there are as many reads of one array.
fn unrolled_terms(stmt: &Stmt, touches: &[Touch]) -> usize {
    let is_addition =
        |operation: &Operation| operation.reducer.is_some() && !matches!(operation.opcode, Opcode::Mul | Opcode::FMul);
    let additions = stmt.body.iter().filter_map(Node::operation).filter(is_addition).count();
    let reads = touches.iter().map(|touch| (touch.group_bytes / stmt.body[touch.node].ty.bytes.max(1) as f64) as usize);
    reads.max().unwrap_or(0).min(additions + 1)
}

impl Body {
    pub fn of(
        stmt: &Stmt,
        touches: &[Touch],
        directions: &[Vec<f64>],
        carried: Carried,
        lane_bytes: u64,
        target: Target,
    ) -> Body {
        let mut work = Vec::new();
        for ((id, node), mut moves) in stmt.nodes().zip(movements(stmt, directions)) {
            let task = match (touches.iter().position(|touch| touch.node == id), node.operation()) {
                (Some(touch), _) => {
                    moves = (0..directions.len()).map(|depth| touches[touch].walk(depth) != Walk::Stays).collect();
                    if node.is_read() { Task::Load(touch) } else { Task::Store(touch) }
                }
                (None, Some(operation)) => task_of(stmt, node, operation),
                (None, None) if matches!(node.op, Op::Formula(_) | Op::Phi(_) | Op::Branch(_)) => Task::Integer,
                (None, None) => continue,
            };
            work.push(Work { task, bytes: node.ty.bytes as f64, moves });
        }
        let term_bytes = narrowest_term(stmt, touches);
        let terms = Some(unrolled_terms(stmt, touches)).filter(|&terms| terms >= machine::LEAST_UNROLLED_TERMS);
        let most_lanes = target.vector_bytes / term_bytes.unwrap_or(lane_bytes);
        let is_near = |touch: &Touch| directions.len().checked_sub(1).is_none_or(|innermost| touch.is_near(innermost));
        Body {
            work,
            carried,
            chain_cycles: chain_cycles(stmt),
            lane_bytes,
            term_bytes,
            unrolled_lanes: terms.map_or(1, |terms| (terms as u64).min(most_lanes).max(1)) as f64,
            has_near_accesses: touches.iter().all(is_near),
            has_inner_loop: stmt.has_inner_loop(),
        }
    }

    /// Whether LLVM would vectorize an innermost loop around it.
    pub fn suits_llvm(&self) -> bool {
        let has_call = self.work.iter().any(|work| work.task == Task::Call);
        self.carried != Carried::Chain && self.has_near_accesses && !has_call && !self.has_inner_loop
    }

    /// Sums of narrow integers have instructions that take a whole vector of the terms.
    pub fn lane_bytes_for_llvm(&self) -> u64 {
        self.term_bytes.filter(|_| self.carried == Carried::Reduction).unwrap_or(self.lane_bytes)
    }

    /// The vector operations of a product's tile for each vector of results and each term.
    pub fn mixed_operations(&self, row: usize, column: usize) -> f64 {
        let mixed = self.work.iter().filter(|work| work.moves[row] && work.moves[column]);
        let mut load = Load::default();
        for work in mixed.filter(|work| !matches!(work.task, Task::Load(_) | Task::Store(_))) {
            load.add(vector_load(work, 1.0, Walk::Stays), 1.0);
        }
        load.vector.max(1.0)
    }
}

fn scalar_load(task: Task) -> Load {
    let one = Load { issued: 1.0, ..Load::default() };
    match task {
        Task::Load(_) => Load { loads: 1.0, ..one },
        Task::Store(_) => Load { stores: 1.0, ..one },
        Task::Widen => Load::default(),
        Task::Integer | Task::IntegerProduct => one,
        Task::IntegerChoice => Load { issued: 2.0, ..one },
        Task::Float => Load { vector: 1.0, ..one },
        Task::Divide => Load { divider: machine::DIVIDE_CYCLES, ..one },
        Task::Call => Load { issued: machine::CALL_OPERATIONS, ..one },
    }
}

/// For a whole vector. Cells that are not neighbours are moved one by one, and shuffled.
fn vector_load(work: &Work, lanes: f64, walk: Walk) -> Load {
    let arithmetic = |count: f64| Load { issued: count, vector: count, ..Load::default() };
    let (pieces, shuffles) = match (work.task, walk) {
        (Task::Load(_) | Task::Store(_), Walk::Along(1.0) | Walk::Stays) => (1.0, 0.0),
        (Task::Load(_), Walk::Along(step)) => (step, step - 1.0),
        (Task::Load(_) | Task::Store(_) | Task::Call, _) => (lanes, lanes * machine::LANE_MOVE_OPERATIONS),
        (Task::Divide, _) => {
            return Load { divider: machine::DIVIDE_BYTE_CYCLES * work.bytes * lanes, ..arithmetic(1.0) };
        }
        (Task::IntegerProduct, _) => return arithmetic(machine::INTEGER_PRODUCT_OPERATIONS),
        (Task::Widen | Task::Integer | Task::IntegerChoice | Task::Float, _) => return arithmetic(1.0),
    };
    let mut load = arithmetic(shuffles);
    load.add(scalar_load(work.task), pieces);
    load
}

/// In whole blocks, a vector takes one load and a shuffle in each round. What they leave over is gathered.
fn transposed_load(run: &Run, depth: usize, work: &Work) -> Load {
    let lanes = run.leaf.loops[depth].lanes;
    let (rows, columns) = (run.trips[depth], run.trips[run.trips.len() - 1]);
    let in_blocks = (rows / lanes).floor() / (rows / lanes).ceil() * (columns / lanes).floor() * lanes / columns;
    let rounds = lanes.log2();
    let mut load = Load::default();
    load.add(Load { issued: 1.0 + rounds, vector: rounds, loads: 1.0, ..Load::default() }, in_blocks);
    load.add(vector_load(work, lanes, Walk::Across), 1.0 - in_blocks);
    load
}

/// How often a piece of work is done in one pass through a loop: jammed iterations share what is the same in them.
fn repeats(run: &Run, depth: usize, moves: bool, compiler: Compiler) -> f64 {
    let (trips, lanes) = (run.trips[depth], run.leaf.loops[depth].lanes);
    match (moves, compiler) {
        (false, _) => trips / run.together(depth),
        (true, Compiler::Ours) => (trips / lanes).ceil().min(trips),
        // LLVM's vector loops end in narrower ones, and those in scalar ones.
        (true, Compiler::Llvm) => (trips / lanes).floor() + ((trips % lanes).round() as u32).count_ones() as f64,
    }
}

/// All that the instances of a leaf ask of the core.
fn load_of(run: &Run, compiler: Compiler) -> Load {
    let (leaf, mut total) = (run.leaf, Load::default());
    let lane_depth = leaf.loops.iter().position(|own| own.lanes > 1.0);
    let is_unrolled = compiler == Compiler::Llvm && lane_depth.is_none() && leaf.body.unrolled_lanes > 1.0;
    let is_narrow_sum =
        compiler == Compiler::Llvm && (is_unrolled || leaf.body.lane_bytes_for_llvm() < leaf.body.lane_bytes);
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
            (_, Task::Widen) if is_narrow_sum => continue,
            (_, Task::IntegerProduct) if is_narrow_sum => scalar_load(Task::Float),
            (None, task) => scalar_load(task),
            (Some(depth), Task::Load(touch))
                if !leaf.touches[touch].is_near(depth)
                    && leaf.touches[touch].can_be_transposed(leaf.loops.len() - 1) =>
            {
                transposed_load(run, depth, work)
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
        total.add(load, times * run.scale);
    }
    if is_unrolled {
        total.vector += machine::ACROSS_LANES_CYCLES * machine::VECTOR_OPERATIONS * run.instances();
    }
    total
}

/// The cycles that a leaf's chain takes, if the body around it has `operations` in all.
fn waiting_cycles(run: &Run, operations: f64, compiler: Compiler) -> f64 {
    let (body, depth) = (&run.leaf.body, run.trips.len());
    let Some(innermost) = run.leaf.loops.last() else { return 0.0 };
    if body.carried == Carried::Nothing
        || innermost.lanes > 1.0
        || (compiler == Compiler::Llvm && body.unrolled_lanes > 1.0)
    {
        return 0.0;
    }
    // The core starts on the next run of a short loop while it waits in this one.
    let starts = run.starts(depth - 1);
    let overlap = (machine::WINDOW_OPERATIONS * starts / operations).max(1.0);
    body.chain_cycles * starts * run.trips[depth - 1] / overlap
}

/// For all runs of the leaves of an innermost loop, or for one leaf that lies beside loops.
pub fn cycles(leaves: &[Run], compiler: Compiler) -> f64 {
    let (mut load, mut iterations, mut start_cycles) = (Load::default(), 0.0_f64, 0.0_f64);
    for run in leaves {
        load.add(load_of(run, compiler), 1.0);
        let depth = run.trips.len();
        iterations = iterations.max(run.starts(depth));
        if run.leaf.loops.last().is_some_and(|innermost| innermost.lanes > 1.0) {
            let across = if run.leaf.body.carried == Carried::Reduction { machine::ACROSS_LANES_CYCLES } else { 0.0 };
            start_cycles = start_cycles.max((machine::VECTOR_START_CYCLES + across) * run.starts(depth - 1));
        }
    }
    load.issued += machine::ITERATION_OPERATIONS * iterations;
    let waits = leaves.iter().map(|run| waiting_cycles(run, load.issued, compiler));
    waits.fold(load.cycles(), f64::max) + start_cycles
}
