//! Which libraries new code may call, and by what names. `emit/library.rs` writes the calls.

use super::function;
use crate::llvm::{FloatUse, Function, Host};
use crate::options::Options;

pub const ALLOCATE: &str = "malloc";
pub const FREE: &str = "free";
/// libgomp and libomp both have these two.
pub const COUNT_THREADS: &str = "omp_get_max_threads";
pub const RUN_TEAM: &str = "GOMP_parallel";
pub const WRITE: &str = "write";
pub const PRINT: &str = "dprintf";

/// The C library's function that returns the address of `errno`. TargetLibraryInfo does not know it.
pub fn errno_function(function: Function) -> Option<&'static str> {
    let triple = function.target_triple();
    let name = match (triple.system.as_str(), triple.environment.as_str()) {
        (_, "android" | "cygnus") | ("netbsd" | "openbsd", _) => "__errno",
        ("linux" | "hurd" | "fuchsia" | "emscripten" | "wasi" | "wasip1" | "wasip2", _) => "__errno_location",
        ("darwin" | "freebsd", _) => "__error",
        ("windows", _) => "_errno",
        ("solaris", _) => "___errno",
        ("haiku", _) => "_errnop",
        _ => return None,
    };
    function.is_foreign_name(name).then_some(name)
}

/// Whether we refer to the C library weakly, so that a program links without it. Neither
/// `-nostdlib` nor Rust's `no_std` shows in the IR.
pub fn links_weakly(function: Function) -> bool {
    function.target_triple().object_format == "elf"
}

pub fn has_heap(host: Host, options: &Options) -> bool {
    let function = host.function;
    let is_the_librarys = |name| host.library_has(name) && function.is_foreign_name(name);
    // A system whose `errno` we cannot keep is bare metal, a GPU, or unknown to us.
    let has_allocator = errno_function(function).is_some() && is_the_librarys(ALLOCATE) && is_the_librarys(FREE);
    let is_in_a_kernel = function.is_kernel_code() || function::keeps_to_general_registers(function);
    if options.heap == Some(false) || !has_allocator || is_in_a_kernel {
        return false;
    }
    if !function::may_gain_calls(function) || function::must_not_block(function) {
        return false;
    }
    let is_asked_for = options.heap == Some(true) || options.parallel;
    is_asked_for || !function.was_compiled_by("rustc") || rust_has_c_library(function)
}

/// Whether new code can write to standard error, as POSIX has it.
pub fn has_standard_error(host: Host) -> bool {
    let function = host.function;
    let is_hosted = errno_function(function).is_some() && host.library_has(WRITE) && !function.is_kernel_code();
    let are_names_free = function.is_foreign_name(WRITE) && function.is_foreign_name(PRINT);
    // The list of destructors would have to hold signed pointers.
    is_hosted && are_names_free && function::may_gain_calls(function) && !function.has_attribute("ptrauth-calls")
}

/// A guess, which decides only speed: it is yes only where a program links either way. A wrong no
/// puts the buffers on the stack, and after a wrong yes the original loops run.
fn rust_has_c_library(function: Function) -> bool {
    if function.target_triple().system == "darwin" {
        return true;
    }
    // Without `std`, stable Rust cannot unwind. Both of its manglings spell the crate as `3std`.
    let shows_std = |other: Function| {
        let name = other.name();
        !name.starts_with("llvm.") && (!other.has_attribute("nounwind") || name.contains("3std"))
    };
    links_weakly(function) && function.neighbours().any(shows_std)
}

/// Whether threads can be started, given that there is a heap.
pub(super) fn has_threads(function: Function) -> bool {
    let has_runtime = function.is_foreign_name(COUNT_THREADS) && function.is_foreign_name(RUN_TEAM);
    let computes_alike = float_mode(function).is_some() || function.float_use() == FloatUse::None;
    // The runtime would expect a signed pointer to the function that it runs.
    has_runtime && computes_alike && !function.has_attribute("ptrauth-calls")
}

/// Whether a 64-bit product can be tested for overflow. WebAssembly calls `__multi3` for that, and
/// is often linked without the compiler's own library.
pub fn can_test_products(function: Function) -> bool {
    !matches!(function.target_triple().architecture.as_str(), "wasm32" | "wasm64")
}

/// Assembly that moves a thread's rounding and flushing modes to and from the 8 bytes at `$0`.
/// LLVM's own intrinsics for that become calls of libm.
pub struct FloatMode {
    pub save: &'static str,
    pub restore: &'static str,
    pub constraints: &'static str,
}

pub fn float_mode(function: Function) -> Option<FloatMode> {
    let has = |feature| function::has_feature(function, feature);
    let architecture = function.target_triple().architecture;
    let (save, restore, constraints) = match architecture.as_str() {
        "x86_64" | "i386" if architecture == "x86_64" || has("+sse") => {
            ("stmxcsr ($0)\nfnstcw 4($0)", "ldmxcsr ($0)\nfldcw 4($0)", "r,~{memory}")
        }
        "i386" => ("fnstcw ($0)", "fldcw ($0)", "r,~{memory}"),
        "aarch64" => ("mrs x9, fpcr\nstr x9, [$0]", "ldr x9, [$0]\nmsr fpcr, x9", "r,~{x9},~{memory}"),
        "arm" | "thumb" if has("+vfp2") || has("+vfp2sp") => {
            ("vmrs r3, fpscr\nstr r3, [$0]", "ldr r3, [$0]\nvmsr fpscr, r3", "r,~{r3},~{memory}")
        }
        "riscv32" | "riscv64" if has("+f") => ("frrm t0\nsw t0, 0($0)", "lw t0, 0($0)\nfsrm t0", "r,~{x5},~{memory}"),
        "powerpc64" | "powerpc64le" => ("mffs 0\nstfd 0, 0($0)", "lfd 0, 0($0)\nmtfsf 255, 0", "b,~{f0},~{memory}"),
        _ => return None,
    };
    function.load_assembler().then_some(FloatMode { save, restore, constraints })
}
