//! Every size and threshold that planning goes by. A name ends in its unit, where it has one.

// Searches.

/// How many rows are tried for the parts of one loop before it is given up.
pub const ALIGNMENT_ATTEMPTS: usize = 64;
pub const ALIGNMENT_ATTEMPTS_PER_PART: usize = 8;
/// Statements share no loop in which so many empty iterations may lie between them.
pub const FAR_ITERATIONS: i128 = 1 << 16;
/// The most cases that the parameters may choose among in the outer loop of a nest two deep.
pub const MOST_CASES: usize = 8;
/// No plan gains on a nest whose loops are all as short as this.
pub const TINY_LOOP_ITERATIONS: i64 = 8;
/// The most parts into which the edges of a statement are peeled.
pub const MOST_PEELED_PIECES: usize = 16;

// Loop order and fusion.

/// Up to here, neighbouring iterations still share lines of the cache.
pub const SHORT_STRIDE_ELEMENTS: u64 = 8;
/// The largest body that fusion makes of loops that were apart.
pub const LARGEST_FUSED_NODES: usize = 96;

/// The least work that is worth a loop of its own, beside a chain.
pub const LEAST_FISSION_NODES: usize = 10;
/// The two take turns this often, so that the core runs the chain while it works on the next vectors.
pub const FISSION_TURN_VECTORS: u32 = 4;

// Jamming.

/// Independent chains that hide the latency of an addition.
pub const CHAIN_COPIES: u32 = 8;
/// Lanes times copies. Many lanes are of narrow integers, whose chains are quick.
pub const MOST_RESULTS_TOGETHER: u32 = 128;
/// Terms of a sum that are added between one load and one store of the result.
pub const SUM_COPIES: u32 = 4;
/// Rows of a stencil that share their loads.
pub const STENCIL_COPIES: u32 = 4;
/// Vectors in one iteration of a small innermost loop.
pub const STREAM_COPIES: u32 = 2;
/// The same for a stencil along a line, in its tiles, where there are no rows to jam.
pub const LINE_STENCIL_COPIES: u32 = 4;
/// The largest innermost body that gets [`STREAM_COPIES`], and the largest whose vectors get [`CHAIN_COPIES`].
pub const SMALL_STREAM_NODES: usize = 8;
pub const SMALL_CHAIN_NODES: usize = 12;
/// A tile of results whose rows share a vector operand.
pub const SHARING_ROWS: u32 = 4;
pub const SHARING_VECTORS: u32 = 2;
/// The largest body that jamming makes.
pub const LARGEST_JAMMED_NODES: usize = 320;
/// Inside lanes, each loop whose bounds differ from lane to lane makes three loops of itself and all it holds.
pub const MOST_RAGGED_LOOPS: usize = 2;
/// The most iterations by which a jammed row trails the one before, for the sake of a dependence.
pub const STEEPEST_ROW_SKEW: i64 = 3;

/// Fewer lanes than this do not make up for the shuffles and masks of an outer loop.
pub const LEAST_OUTER_LANES: u32 = 4;
/// A product and a sum.
pub const PLAIN_TERM_OPERATIONS: usize = 2;
/// For each vector of lanes. More lanes hide more latency, but wait longer for the slowest of them.
pub const REGISTERS_FOR_A_LOOP_ON_DATA: u64 = 8;
pub const MOST_LANES_ON_DATA: u32 = 32;
/// Vectors of transposed lanes that hide the latency of a sum. The addresses of more rows would not fit in registers.
pub const TRANSPOSED_COPIES: u32 = 2;
/// Each of those lanes has a row, and its address, of its own.
pub const MOST_TRANSPOSED_LANES: u32 = 16;
/// Rows that are a multiple of a page apart share a set of the first cache. If more are written at once than that
/// has ways, each store misses, which takes longer than a chain of so few operations, one in floats at most.
pub const MOST_QUICKLY_WRITTEN_ROWS: u32 = 8;
pub const QUICK_CHAIN_OPERATIONS: usize = 4;
/// Scalar copies read their rows at the same pace, and those take ways too.
pub const QUICKLY_WRITTEN_COPIES: u32 = 4;
/// Of the innermost loop inside outer lanes, and of their whole nest. The core overlaps shorter chains by itself.
pub const OUTER_LANES_ITERATIONS: i64 = 8;
pub const OUTER_LANES_WORK: i64 = 240;

/// Of a sum in lanes. Wider vectors would leave out the usual blocks of 32, and take longer to add up.
pub const MOST_LANE_SUM_BYTES: u64 = 32;
/// Its results that are jammed, if there are so many registers for each of their partial sums.
pub const LANE_SUM_COPIES: u32 = 4;
pub const REGISTERS_FOR_A_PARTIAL_SUM: u32 = 2;

// Tiles.

/// The most that a wave of tiles lags for each step.
pub const STEEPEST_TILE_SKEW: i64 = 4;
/// The most that one statement of such a tile lags behind another.
pub const LONGEST_TILE_SHIFT: i64 = 64;
/// The most statements of a stencil whose grid is folded, since it wraps round.
pub const MOST_FOLDED_PARTS: usize = 6;
/// By the dimensions of the grid, from one to three: the steps of a tile in time, and how many of its rows
/// would fill the cache.
pub const TIME_TILE_STEPS: [i64; 3] = [128, 64, 32];
pub const TIME_TILE_ROWS_PER_CACHE: [i64; 3] = [128, 256, 512];
/// The same for a tile of a plane in the first cache.
pub const SMALL_TIME_TILE_ROWS_PER_CACHE: i64 = 32;
/// One step of the tile fills this part of a cache, or has this many rows along each outer axis.
pub const TIME_TILE_CACHE_DIVISOR: i64 = 2;
pub const LEAST_TIME_TILE_ROWS: i64 = 8;
/// A tile of crossing walks, across and along the rows that are written; and the rows written together.
pub const CROSSING_ROWS: i64 = 16;
pub const CROSSING_COLUMNS: i64 = 256;
pub const CROSSING_COPIES: u32 = 8;
/// A tile of a wavefront on threads.
pub const WAVEFRONT_ROWS: i64 = 128;
pub const WAVEFRONT_COLUMNS: i64 = 256;
/// For the loops of a band for which `tile-sizes` has no size.
pub const REQUESTED_TILE_ITERATIONS: i64 = 32;
/// One block of a factorization, and one of a substitution.
pub const FACTORIZATION_BLOCK_TERMS: i64 = 48;
pub const SUBSTITUTION_BLOCK_ROWS: i64 = 16;
/// The steps that a row goes through at once, with copies of their pivot rows.
pub const PIVOT_BLOCK_STEPS: i64 = 16;
pub const CACHE_LINE_BYTES: u64 = 64;

// Packed products.

/// On each side.
pub const MOST_PACKED_VALUES: usize = 4;
/// How many products an unrolled sum may have whose factors are packed as words. Fewer are packed one by one.
pub const SHORT_SUM_TERMS: std::ops::RangeInclusive<usize> = MOST_PACKED_VALUES + 1..=64;
/// A tile with such a sum is one vector wide, and has this many rows.
pub const SHORT_SUM_TILE_ROWS: u64 = 4;
pub const MOST_TILE_ROWS: u64 = 8;
/// The width of a register tile, and that on a machine with [`MANY_REGISTERS`].
pub const NARROW_TILE_VECTORS: u64 = 2;
pub const WIDE_TILE_VECTORS: u64 = 3;
pub const MANY_REGISTERS: u64 = 32;
/// An update of more nodes than each of these needs another register to work in.
pub const SPARE_REGISTER_NODES: [usize; 2] = [3, 5];
/// The most that is packed at once.
pub const MOST_BLOCK_ROWS: u64 = 1536;
pub const MOST_BLOCK_TERMS: u64 = 384;
pub const MOST_BLOCK_TILES: u64 = 64;
/// Without a heap: what the packs leave of the stack for buffers, and the rows of a block for each term.
pub const STACK_BUFFER_BYTES: u64 = 2 << 10;
pub const STACK_ROWS_PER_TERM: u64 = 2;

// Threads.

/// What a team must run between them to pay for starting it.
pub const TEAM_NODES: i64 = 200_000;
/// How many steps of a product take as long as one node of scalar code.
pub const PRODUCT_STEPS_PER_NODE: i64 = 8;
/// The same for the nodes of a loop in lanes, each lane counted.
pub const LANE_NODES_PER_NODE: i64 = 4;
pub const CHUNKS_PER_THREAD: i64 = 8;
/// The rows of a triangular product differ in length, so each thread takes several chunks of them.
pub const TRIANGLE_CHUNKS: i64 = 3;

// Buffers.

/// A buffer takes at most this many times the second cache, or this many cells for each cell of the
/// arrays that its region touches.
pub const BUFFER_CACHES: f64 = 4.0;
pub const BUFFER_CELLS_PER_CELL: f64 = 2.0;
/// That is tested with the buffer's own loops at the first of these extents, and all others at the second.
pub const BUFFER_TEST_EXTENTS: [f64; 2] = [1_048_576.0, 2.0];

// The choice among plans. A ratio is a plan's estimated time over its rival's; `cost::machine` has the costs.

/// Plans are compared at an extent in this range, where a statement has up to so many instances and an
/// array so many cells.
pub const TYPICAL_WORK: f64 = 1e9;
pub const TYPICAL_CELLS: f64 = 1.6e7;
pub const TYPICAL_EXTENTS: [f64; 2] = [16.0, 4000.0];
pub const TYPICAL_WINDOW_EXTENT: f64 = 5.0;
/// A loop that is long on its own has this many times the typical extent.
pub const LONG_EXTENT_FACTOR: f64 = 16.0;
/// Up to this ratio, no time is spent on other plans.
pub const CLEAR_RATIO: f64 = 0.5;
/// The most at typical sizes, for a plan to be worth its code.
pub const WINNING_RATIO: f64 = 0.9;
/// The same for rows as a wavefront. At some pitches those share sets of the cache, which the costs do not know.
pub const WAVEFRONT_WINNING_RATIO: f64 = 0.75;
/// The gate shuts out the sizes above this, which leaves room for the error of the estimates. For a plan
/// that gains little anyway, it is instead half way from its typical ratio to 1.
pub const SAFE_RATIO: f64 = 0.8;
/// The search for the gate: up to how many sizes it pins in all combinations; which steps it probes as the
/// others grow, beside the last; and how many remedies it takes for each combination.
pub const MOST_COMBINED_SIZES: usize = 4;
pub const PROBED_STEPS: [usize; 4] = [0, 1, 3, 6];
pub const MOST_REMEDIES: usize = 12;
/// To be free in how they spread over its loops, the terms that a sum needs may double so many times.
pub const MOST_TERM_DOUBLINGS: u32 = 3;
/// Extents lie evenly on a scale of logarithms, but those up to about this one are rarer.
pub const RARE_EXTENT: f64 = 3.0;
/// To double the least product of the extents shuts out this part of what doubling one least extent does.
pub const WORK_REMEDY_WEIGHT: f64 = 0.5;
/// To raise the least extent of a window shuts out this many times what it does for another loop.
pub const WINDOW_REMEDY_WEIGHT: f64 = 8.0;
/// To probe longer windows would raise the gate for all.
pub const LONGEST_PROBED_WINDOW: f64 = 16.0;
/// Beyond this length they get a test of their own. It is found at so many taps, in one and in more dimensions,
/// and lets through what takes up to so many times the plan's best ratio there.
pub const LONGEST_USUAL_WINDOW: i64 = 31;
pub const LONG_WINDOW_EXTENTS: [f64; 2] = [2048.0, 256.0];
pub const LONG_WINDOW_TOLERANCE: f64 = 1.25;
/// No gate asks for a greater product.
pub const MOST_GATE_WORK: i64 = 1 << 30;

/// A second plan, for the shapes that the first leaves, is only looked for in a region of up to so many nodes.
pub const LARGEST_TWICE_PLANNED_NODES: usize = 48;
/// To leave it more shapes, a least extent of the first may double so many times.
pub const MOST_SUCCESSOR_DOUBLINGS: u32 = 3;
/// It must bring the time down to this ratio, in the mean of so many shapes.
pub const SUCCESSOR_RATIO: f64 = 0.92;
pub const SAMPLED_SHAPES: usize = 100;

// The least sizes from which a change pays, in iterations, as read off `benches/run.py --sizes`. The
// costs may raise them, but never lower them.

/// The least extent of the loop that a change is about, of each other loop, and the least product of them all.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub along: i64,
    pub across: i64,
    pub work: i64,
}

/// Along the columns.
pub const PRODUCT: Threshold = Threshold { along: 8, across: 4, work: 4096 };
/// Along the new innermost loop, and across it the old one.
pub const INTERCHANGE_FOR_LANES: Threshold = Threshold { along: 8, across: 3, work: 1024 };
pub const INTERCHANGE_FOR_CACHE: Threshold = Threshold { along: 8, across: 4, work: 16384 };
pub const VECTOR_RESULTS: Threshold = Threshold { along: 8, across: 2, work: 512 };
pub const FISSION: Threshold = Threshold { along: 16, across: 1, work: 0 };
pub const PIVOT: Threshold = Threshold { along: 80, across: 1, work: 0 };
pub const PEELING: Threshold = Threshold { along: 32, across: 1, work: 0 };
pub const THREADS: Threshold = Threshold { along: 1, across: 1, work: 1 << 16 };
/// Of a sum in lanes, however narrow its vectors.
pub const LANE_SUM_ITERATIONS: i64 = 16;
/// The loops inside jammed ones. Integer chains are quick, so the ends of a wavefront weigh more.
pub const JAMMED_SUM_ITERATIONS: i64 = 16;
pub const FLOAT_CHAIN_ITERATIONS: i64 = 48;
pub const INTEGER_CHAIN_ITERATIONS: i64 = 256;
pub const INTEGER_WAVEFRONT: Threshold = Threshold { along: 128, across: 384, work: 1 << 17 };
/// Each loop of a nest whose data exceed a cache.
pub const FUSION_ITERATIONS: i64 = 16;
pub const TIME_TILE_ITERATIONS: i64 = 32;
/// By its dimensions, how often a grid must fill the cache of its tiles in time. Threads gain sooner.
pub const GRID_CACHES: [i64; 3] = [4, 10, 10];
pub const THREADED_GRID_CACHES: i64 = 2;
pub const CROSSING_ITERATIONS: i64 = 64;
/// Crossing walks pay from so many cells on if they move in blocks, and else from this part of the second cache.
pub const TRANSPOSED_CELLS: i64 = 8192;
pub const CROSSING_CACHE_DIVISOR: u64 = 4;
/// Blocks and tiles of a wavefront pay once there are this many; the other loops of a blocked recurrence.
pub const LEAST_BLOCKS: i64 = 2;
pub const BLOCKED_ITERATIONS: i64 = 16;
/// The run-time check goes through every row of a table.
pub const ROW_TABLE_WORK: i64 = 4096;
/// A triangle has half the work of its box, and more partial tiles.
pub const TRIANGLE_WORK_FACTOR: i64 = 3;
/// A band is narrow if it is below this width, and below this part of its loop's extent.
pub const WIDE_BAND_ITERATIONS: i64 = 64;
pub const WIDE_BAND_DIVISOR: i64 = 4;
