//! What new code may use, and what the cost model knows of the machine.

use crate::llvm::Host;
use crate::options::Options;

/// Lanes that are up to this many elements apart are loaded as whole vectors, and shuffled.
pub const WIDEST_SPACING: i64 = 4;

#[derive(Clone, Copy)]
pub struct Target {
    /// 0 if there are no vector registers.
    pub vector_bytes: u64,
    pub registers: u64,
    /// Loads and stores can leave lanes out.
    pub masks: bool,
    /// A store with no lane on costs enough to be worth a branch around it.
    pub slow_masked_stores: bool,
    pub l1_bytes: u64,
    pub l2_bytes: u64,
    /// New code may allocate. If not, all its storage is on the stack, within [`crate::limits::STACK_BYTES`].
    pub heap: bool,
    /// New code may start threads, if the option `parallel` asks for them. Never without `heap`.
    pub threads: bool,
}

impl Target {
    /// For tests: a hosted machine like an x86-64 whose vectors have 16, 32 or 64 bytes.
    pub fn example(vector_bytes: u64) -> Target {
        Target {
            vector_bytes,
            registers: if vector_bytes == 64 { 32 } else { 16 },
            masks: vector_bytes >= 32,
            slow_masked_stores: vector_bytes < 64,
            l1_bytes: 32 << 10,
            l2_bytes: if vector_bytes == 64 { 1 << 20 } else { 512 << 10 },
            heap: true,
            threads: true,
        }
    }

    pub fn of(host: Host, options: &Options) -> Target {
        let (preferred, registers) = host.vector_registers();
        let is_x86 = host.function.triple().starts_with("x86_64");
        // LLVM prefers 256 bits on Intel's AVX-512, for the sake of code that is mostly scalar.
        let is_capped = host.function.string_attribute("prefer-vector-width").is_some();
        let native = if is_x86 && registers == 32 && !is_capped { 512 } else { u64::from(preferred) };
        let bits = options.vector_bits.map_or(native, |bits| bits.clamp(64, 1024).next_power_of_two());
        Target {
            vector_bytes: bits / 8,
            registers: registers.max(8).into(),
            masks: is_x86 && native >= 256,
            slow_masked_stores: bits < 512,
            heap: options.heap,
            threads: options.heap,
            l1_bytes: options.l1_cache.unwrap_or(32 << 10),
            l2_bytes: options.l2_cache.unwrap_or(if native == 512 { 1 << 20 } else { 512 << 10 }),
        }
    }
}
