//! What bounds compile time. Past a limit, a region is declined and its parts are tried.

/// Loops at the top of one region; a longer sequence becomes several regions.
pub const NESTS: usize = 8;
pub const BLOCKS: usize = 256;
pub const INSTRUCTIONS: usize = 4000;
/// The stores of a region, times its loads and stores. Beyond this, finding the dependences takes longer than
/// all of LLVM's work on the region, and the loop bodies are too large to share registers anyway.
pub const ACCESS_PAIRS: usize = 2400;
pub const DEPTH: usize = 10;
pub const STATEMENTS: usize = 64;
pub const PARAMETERS: usize = 32;
pub const ARRAYS: usize = 40;
/// Buffers that take turns behind one pointer.
pub const TURNS: usize = 4;
/// The most cases of a switch on data that are tested one by one.
pub const TESTED_CASES: usize = 4;
pub const DISJUNCTS: usize = 24;
/// Terms of one polynomial.
pub const TERMS: usize = 48;
/// Instructions followed in a row to understand one value.
pub const EXPRESSION_DEPTH: usize = 48;
/// Times that the check of a result follows copies back to the same write.
pub const COPY_ROUNDS: usize = 3;
/// Rounds in which reads of scalars are replaced; each goes one statement further back.
pub const FORWARDING_ROUNDS: usize = 4;
/// Stores whose cells are tried as the home of one accumulator.
pub const HOMES: usize = 3;
/// Nodes of other work, for each term of a running total, from which the total gets a statement of its own.
pub const NODES_FOR_A_TERM: usize = 10;
/// Steps in the lowered loops of one region, counting each jammed copy.
pub const STEPS: usize = 20_000;
/// Steps of the model that `verify` runs for one region, over all sizes.
pub const VERIFIED_STEPS: u64 = 400_000;
/// isl operations for one nest, with all its stages and retries. Four million take about a second.
pub const OPERATIONS: u64 = 5_000_000;
/// The same where the user has asked for every nest, whatever it costs.
pub const FORCED_OPERATIONS: u64 = 8 * OPERATIONS;
/// The same for finding out what a remark says of a nest that does not pay.
pub const EXPLAINING_OPERATIONS: u64 = OPERATIONS / 2;
/// Once a nest with run-time strides has a model, it gets this many budgets for all of them. It has many
/// parameters, and gains the most.
pub const BUDGETS_FOR_WINDOWS: u64 = 4;
/// Parameters of 64 bits are assumed, and checked, to lie within this power of two.
pub const PARAMETER_BITS: u32 = 48;
/// A frame that holds [`STACK_BYTES`], with its spills.
pub const FRAME_BYTES: u64 = 31 << 10;
/// Buffers and packed operands on the stack of code that has no heap. With its frames, that code stays within 32 KiB.
pub const STACK_BYTES: u64 = 28 << 10;
