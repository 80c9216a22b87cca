//! The core that the costs are for, an x86-64 server. What each kind of operation takes of it comes
//! from LLVM, through [`Target::operations`](crate::target::Target).

/// Declares the things that take time, each with its cycles.
macro_rules! items {
    ($($(#[$doc:meta])* $name:ident = $cycles:literal,)*) => {
        /// `benches/fit.py` fits their cycles.
        #[derive(Clone, Copy, Debug)]
        pub enum Item { $($(#[$doc])* $name,)* }

        impl Item {
            pub const ALL: &[Item] = &[$(Item::$name),*];

            pub fn cycles(self) -> f64 {
                match self { $(Item::$name => $cycles,)* }
            }
        }
    };
}

items! {
    /// An operation of any kind, and one for each unit of the core, where that is what a loop waits for.
    Issue = 0.25,
    Vector = 0.5,
    Load = 0.5,
    Store = 1.0,
    /// A cycle of the divider, and one of a chain of dependences, as LLVM counts them.
    Divide = 0.7,
    Latency = 1.0,
    /// From a store to a load of the same cells, and that if the store has a mask.
    Reload = 5.0,
    MaskedReload = 25.0,

    /// Each time that a loop starts: its bounds and addresses.
    LoopStart = 2.0,
    /// More for a vector loop of LLVM's, which chooses among its versions, and for one of ours, with its masks.
    RivalVectorStart = 3.0,
    VectorStart = 3.0,
    /// More for each copy of a loop inside a jammed one.
    CopyStart = 0.5,
    /// The sum across the lanes of a vector.
    AcrossLanes = 3.0,
    /// Where jammed iterations differ in their inner bounds, each runs the ends of that loop on its own:
    /// for each such end, and for each operation there.
    FringeStart = 4.0,
    FringeOperation = 0.5,

    /// What a miss in each of the three caches adds to the time for a line: in a stream, and on its own.
    StreamFromSecond = 1.0,
    StreamFromThird = 2.5,
    StreamFromMemory = 6.0,
    LoneFromSecond = 2.5,
    LoneFromThird = 6.0,
    LoneFromMemory = 12.0,

    /// For each run of a product, for each vector operation of its tiles, and for each visit of a tile.
    ProductStart = 60.0,
    TileOperation = 0.5,
    TileVisit = 50.0,
    /// For each row of a tile that sticks out.
    EdgeRow = 16.0,
    /// To pack one scalar of the left operand, and for each move that packs the right one.
    PackLeft = 1.2,
    PackRight = 1.2,
    /// For each term of a panel that the columns do not fill.
    PackEdge = 8.0,

    /// The call of a function, with the tests before its loops.
    Call = 10.0,
    /// The call of the new code and the test of the sizes; one step of the check; one row of a table in it.
    Entry = 20.0,
    CheckStep = 2.0,
    TableRow = 6.0,
    /// `malloc` and `free`.
    Allocation = 150.0,
    /// To wake threads and to join them.
    TeamStart = 4000.0,
}

/// How far the core looks ahead for work that does not wait for a chain.
pub const WINDOW_OPERATIONS: f64 = 256.0;
/// Of an instruction that adds several products.
pub const DOT_LATENCY_CYCLES: f64 = 4.0;
/// An operation with no vector form, which is mostly a call.
pub const CALL_OPERATIONS: f64 = 40.0;
pub const CALL_LATENCY_CYCLES: u8 = 14;
/// Beside its product, to divide by a constant. A vector takes twice as many, for the high halves.
pub const CONSTANT_DIVISION_OPERATIONS: u8 = 3;
/// To shuffle, or to move a scalar into or out of a lane, which only one of the vector units can do.
pub const LANE_MOVE_OPERATIONS: f64 = 2.0;
/// To widen bytes into half a vector, which more units can do.
pub const HALF_VECTOR_OPERATIONS: f64 = 0.5;
/// From this length on, a row has enough other work while its first load waits for the row before.
pub const SHORT_ROW_ITERATIONS: f64 = 24.0;
/// Of a loop within a statement, which ends on data.
pub const HIDDEN_LOOP_ITERATIONS: f64 = 16.0;
/// To count and to branch, in each iteration.
pub const ITERATION_OPERATIONS: f64 = 2.0;
/// So many iterations of a scalar loop of LLVM's share those.
pub const UNROLLED_ITERATIONS: f64 = 4.0;
/// The fewest neighbouring terms of an unrolled sum that LLVM puts into a vector.
pub const LEAST_UNROLLED_TERMS: usize = 4;
/// What a product does with a short sum, as a rule: convert it, scale it twice and add it.
pub const SHORT_SUM_OPERATIONS: f64 = 4.0;
/// Of each kind, for the stack, the counter, the bound and the values within an iteration.
pub const WORKING_REGISTERS: f64 = 4.0;

pub const SCALAR_REGISTER_BYTES: u64 = 8;
pub const LINE_BYTES: f64 = 64.0;
/// One core's share of the third cache, in second caches.
pub const THIRD_CACHE_FACTOR: u64 = 12;
/// Lone lines fill the sets of a cache unevenly, so each takes the room of this many.
pub const LONE_LINE_ROOM: f64 = 2.0;
/// Of the lesser of the core's time and the caches', the part that the other does not hide.
pub const UNHIDDEN_SHARE: f64 = 0.25;

/// The fewest that there will be, where `parallel` is asked for.
pub const THREADS: f64 = 2.0;
