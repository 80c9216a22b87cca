//! What new code may use, and what the cost model knows of the machine.

pub mod dots;
pub mod function;
pub mod operations;
pub mod processors;
pub mod runtime;

use crate::limits;
use crate::llvm::{FloatUse, Function, Host, Machine};
use crate::options::Options;
use dots::Dots;
use operations::OperationCosts;
use processors::Level;

/// Lanes that are up to this many elements apart are loaded as whole vectors, and shuffled.
pub const WIDEST_SPACING: i64 = 4;
/// Lanes that walk rows of their own load so much of each at once. Shuffles within 128 bits are the cheapest.
pub const TRANSPOSED_BYTES: u64 = 16;
/// The sizes of the numbers in such rows.
pub const TRANSPOSED_ELEMENT_BYTES: [u64; 4] = [1, 2, 4, 8];
/// The most elements by which they may go on in an iteration, as through the fields of a struct.
pub const WIDEST_TRANSPOSED_STEP: i64 = 8;

#[derive(Clone, Copy)]
pub struct Target {
    /// 0 if there are no vector registers, or new code may not use them.
    pub vector_bytes: u64,
    /// Those of the vectors that LLVM makes itself.
    pub preferred_vector_bytes: u64,
    pub registers: u64,
    pub general_registers: u64,
    pub operations: OperationCosts,
    pub dots: Dots,
    /// Loads and stores can leave lanes out.
    pub masks: bool,
    /// They can for lanes of fewer than 4 bytes too.
    pub narrow_masks: bool,
    /// A masked store is dear even with no lane on: worth a branch around it, or a few scalar iterations.
    pub slow_masked_stores: bool,
    pub l1_bytes: u64,
    pub l2_bytes: u64,
    /// New code may allocate. If not, all its storage is on the stack, within [`crate::limits::STACK_BYTES`].
    pub heap: bool,
    /// Without the heap: a frame that holds packed operands would not set off `-Wframe-larger-than`.
    pub large_frames: bool,
    /// New code may start threads, and the option `parallel` asks for them. Never without `heap`.
    pub threads: bool,
}

impl Target {
    /// Whether one instruction moves lanes of so many bytes under a mask. LLVM would branch for each lane.
    pub fn can_mask(self, bytes: u64) -> bool {
        if bytes < 4 { self.narrow_masks } else { self.masks }
    }

    /// Lanes of so many bytes that are up to this many elements apart are stored as whole vectors, under masks.
    pub fn widest_store_spacing(self, bytes: u64) -> i64 {
        if self.masks && !self.slow_masked_stores && bytes >= 4 { WIDEST_SPACING } else { 1 }
    }

    /// For tests: a hosted machine like an x86-64 whose vectors have 16, 32 or 64 bytes.
    pub fn example(vector_bytes: u64) -> Target {
        Target {
            vector_bytes,
            preferred_vector_bytes: vector_bytes,
            registers: if vector_bytes == 64 { 32 } else { 16 },
            general_registers: 16,
            operations: OperationCosts::usual(),
            dots: Dots::OF_EVERY_X86,
            masks: vector_bytes >= 32,
            narrow_masks: vector_bytes == 64,
            slow_masked_stores: vector_bytes < 64,
            l1_bytes: 32 << 10,
            l2_bytes: if vector_bytes == 64 { 1 << 20 } else { 512 << 10 },
            heap: true,
            large_frames: true,
            threads: true,
        }
    }

    pub fn of(host: Host, options: &Options) -> Target {
        let machine = host.machine();
        let target = Target::with(machine, host, options);
        let dots = Dots::of(host.function, machine, target.vector_bytes);
        Target { operations: OperationCosts::of(host, machine.vector_bits), dots, ..target }
    }

    /// The other processors for which the option `cpus` asks for new code, best first.
    pub fn alternatives(host: Host, options: &Options) -> Vec<(Level, Target)> {
        let levels = processors::levels_for(host.function, &options.cpus).into_iter();
        let targets = levels.map(|level| (level, Target::with(level.machine(host.function), host, options)));
        targets.filter(|(_, target)| target.vector_bytes > 0 && function::may_gain_calls(host.function)).collect()
    }

    fn with(machine: Machine, host: Host, options: &Options) -> Target {
        let function = host.function;
        let is_x86 = matches!(function.target_triple().architecture.as_str(), "x86_64" | "i386");
        // LLVM prefers 256 bits on Intel's AVX-512, for the sake of code that is mostly scalar.
        let is_capped = function.has_attribute("prefer-vector-width");
        let native = match machine.vector_bits {
            _ if is_x86 && machine.vector_registers == 32 && !is_capped => 512,
            // Where there are no vector registers, LLVM may give the width of the others.
            bits if bits < 128 || machine.vector_registers == 0 => 0,
            bits => u64::from(bits),
        };
        let bits = options.vector_bits.map_or(native, |bits| bits.clamp(64, 1024).next_power_of_two());
        let heap = runtime::has_heap(host, options);
        Target {
            vector_bytes: if may_use_vectors(function, machine, options) { bits / 8 } else { 0 },
            preferred_vector_bytes: (machine.vector_bits / 8).into(),
            registers: machine.vector_registers.max(8).into(),
            general_registers: machine.general_registers.max(8).into(),
            operations: OperationCosts::usual(),
            dots: Dots::OF_EVERY_X86,
            masks: machine.has_masks,
            narrow_masks: machine.has_narrow_masks,
            slow_masked_stores: is_x86 && bits < 512,
            l1_bytes: options.l1_cache.unwrap_or(32 << 10),
            l2_bytes: options.l2_cache.unwrap_or(if native == 512 { 1 << 20 } else { 512 << 10 }),
            heap,
            large_frames: function::frame_limit(function).is_none_or(|bytes| bytes >= limits::FRAME_BYTES),
            threads: options.parallel && heap && runtime::has_threads(function),
        }
    }
}

fn may_use_vectors(function: Function, machine: Machine, options: &Options) -> bool {
    let changes_bits = machine.vector_floats_differ && function.float_use() == FloatUse::Exact;
    let is_forbidden = function::keeps_to_general_registers(function) || function::is_handler(function);
    options.vectorize != Some(false) && !changes_bits && !is_forbidden && !machine.is_gpu
}
