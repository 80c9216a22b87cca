//! The time of the core for a loop body: that of its busiest unit, or else of its chain of dependences.

use super::body::{Body, Task, Work};
use super::leaf::{Carried, Leaf, Run};
use super::machine::{self, Item};
use super::traffic::{Touch, Walk};
use super::{Compiler, Cycles, registers};
use crate::target::Target;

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

/// The vector operations of a product's tile for each vector of results and each term.
pub fn mixed_operations(body: &Body) -> f64 {
    let mixed = body.work.iter().filter(|work| work.is_in_tile);
    let mut load = Load::default();
    for work in mixed.filter(|work| !matches!(work.task, Task::Load(_) | Task::Store(_))) {
        load.add(vector_load(work, 1.0, Walk::Stays), 1.0);
    }
    load.vector.max(1.0)
}
