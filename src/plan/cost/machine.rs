//! The core that the costs are for: a round picture of x86-64 servers since about 2017. The figures are
//! not fitted to one machine. They need only rank plans, whose costs mostly differ severalfold.

/// In each cycle.
pub const ISSUED_OPERATIONS: f64 = 4.0;
pub const VECTOR_OPERATIONS: f64 = 2.0;
pub const LOADS: f64 = 2.0;
pub const STORES: f64 = 1.0;
/// How far the core looks ahead for work that does not wait for a chain.
pub const WINDOW_OPERATIONS: f64 = 128.0;

/// From an input to the result.
pub const INTEGER_LATENCY_CYCLES: f64 = 1.0;
/// The lesser or greater of two integers takes a comparison and a move.
pub const CHOICE_LATENCY_CYCLES: f64 = 2.0;
pub const MULTIPLY_LATENCY_CYCLES: f64 = 3.0;
pub const FLOAT_LATENCY_CYCLES: f64 = 4.0;
pub const DIVIDE_LATENCY_CYCLES: f64 = 14.0;
/// The divider is busy this long with a scalar, or with each byte of a vector.
pub const DIVIDE_CYCLES: f64 = 4.0;
pub const DIVIDE_BYTE_CYCLES: f64 = 0.2;
/// An operation with no vector form, which is mostly a call.
pub const CALL_OPERATIONS: f64 = 40.0;
/// To move a scalar into or out of a lane, which only one of the vector units can do.
pub const LANE_MOVE_OPERATIONS: f64 = 2.0;
/// A product of two vectors of integers.
pub const INTEGER_PRODUCT_OPERATIONS: f64 = 2.0;
/// Of a loop within a statement, which ends on data.
pub const HIDDEN_LOOP_ITERATIONS: f64 = 16.0;
/// To count and to branch, in each iteration.
pub const ITERATION_OPERATIONS: f64 = 2.0;

/// Each time that a loop starts: its bounds and addresses.
pub const LOOP_START_CYCLES: f64 = 2.0;
/// More for a vector loop: the choice among its versions, and the sum across its lanes.
pub const VECTOR_START_CYCLES: f64 = 3.0;
pub const ACROSS_LANES_CYCLES: f64 = 3.0;
/// The fewest neighbouring terms of an unrolled sum that LLVM puts into a vector.
pub const LEAST_UNROLLED_TERMS: usize = 4;

pub const LINE_BYTES: f64 = 64.0;
/// One core's share of the third cache, in second caches.
pub const THIRD_CACHE_FACTOR: u64 = 12;
/// What a miss in each of the three caches adds to the time for a line: in a stream, and on its own.
pub const STREAMED_LINE_CYCLES: [f64; 3] = [1.0, 2.5, 6.0];
pub const LONE_LINE_CYCLES: [f64; 3] = [2.5, 6.0, 12.0];
/// Lone lines fill the sets of a cache unevenly, so each takes the room of this many.
pub const LONE_LINE_ROOM: f64 = 2.0;
/// Of the lesser of the core's time and the caches', the part that the other does not hide.
pub const UNHIDDEN_SHARE: f64 = 0.25;

/// For each tile of a product beside its loads and stores, and for each row of a tile that sticks out.
pub const TILE_CYCLES: f64 = 24.0;
pub const EDGE_ROW_CYCLES: f64 = 16.0;
/// To pack one scalar, or one vector whose lanes are neighbours.
pub const PACK_CYCLES: f64 = 1.2;

/// The call of the new code and the test of the sizes; one step of the check; one row of a table in it.
pub const ENTRY_CYCLES: f64 = 20.0;
pub const CHECK_STEP_CYCLES: f64 = 2.0;
pub const TABLE_ROW_CYCLES: f64 = 6.0;
/// `malloc` and `free`.
pub const ALLOCATION_CYCLES: f64 = 150.0;
/// The fewest that there will be, where `parallel` is asked for; and the time to wake and to join them.
pub const THREADS: f64 = 2.0;
pub const TEAM_START_CYCLES: f64 = 4000.0;
