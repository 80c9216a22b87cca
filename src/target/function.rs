//! What a function's attributes mean for code that is added to it or moved out of it.
//!
//! Each attribute belongs to the code, and goes where that goes, or to the symbol, and stays. In
//! these lists, a name that ends in `*` stands for all that start so. A function with an attribute
//! in neither list, such as `naked` or `interrupt`, keeps its new code and gains no call.

use crate::llvm::Function;

/// The machine, the floating-point rules, hardening, the stack, and how hard to optimize.
#[rustfmt::skip]
const OF_THE_CODE: &[&str] = &[
    "target-cpu", "target-features", "target-abi", "tune-cpu", "vscale_range", "min-legal-vector-width",
    "prefer-vector-width", "noimplicitfloat", "use-soft-float", "mips16", "nomips16", "micromips", "nomicromips",
    "convergent", "uniform-work-group-size", "null_pointer_is_valid", "no-builtin*", "implicit-section-name",

    "strictfp", "denormal-fp-math*", "no-trapping-math", "less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math",
    "no-signed-zeros-fp-math", "unsafe-fp-math", "approx-func-fp-math", "reciprocal-estimates",
    "correctly-rounded-divide-sqrt-fp-math",

    "ssp", "sspreq", "sspstrong", "stack-protector-buffer-size", "safestack", "shadowcallstack", "hw-shadow-stack",
    "speculative_load_hardening", "fn_ret_thunk_extern", "zero-call-used-regs", "sign-return-address*", "ptrauth-*",
    "branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack", "no-jump-tables",
    "aarch64-jump-table-hardening", "indirect-tls-seg-refs", "trap-func-name",

    "uwtable", "frame-pointer", "noredzone", "probe-stack", "stack-probe-size", "no-stack-arg-probe", "split-stack",
    "stackrealign", "no-realign-stack", "backchain", "packed-stack", "warn-stack-size", "disable-tail-calls",

    "sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag", "sanitize_thread*",
    "sanitize_type", "sanitize_numerical_stability", "sanitize_alloc_token", "nosanitize_*", "no_sanitize_thread",
    "disable_sanitizer_instrumentation", "noprofile", "skipprofile",

    "cold", "hot", "minsize", "optsize", "optdebug", "optforfuzzing", "mustprogress", "no-inline-line-tables",
    "profile-sample-accurate", "use-sample-profile", "sample-profile-suffix-elision-policy",
];

/// What callers may assume, how the function is entered or patched, and its other names.
#[rustfmt::skip]
const OF_THE_SYMBOL: &[&str] = &[
    "memory", "nofree", "nosync", "nocallback", "norecurse", "noreturn", "nounwind", "willreturn", "speculatable",
    "nocreateundeforpoison", "nodivergencesource", "returns_twice", "allockind", "allocsize", "alloc-*", "builtin",
    "nobuiltin", "alwaysinline", "inlinehint", "noinline", "noduplicate", "nomerge", "dontcall-*", "modular-format",
    "sanitize_realtime*", "presplitcoroutine", "coro_*",

    "alignstack", "nocf_check", "nonlazybind", "jumptable", "cfi-canonical-jump-table", "cmse_nonsecure_entry",
    "instrument-function-*", "fentry-call", "mnop-mcount", "mrecord-mcount", "function-instrument", "xray-*",
    "patchable-function*", "hybrid_patchable", "loader-replaceable", "marked_for_windows_hot_patching",
    "save-reg-params",

    "wasm-export-name", "wasm-import-*", "_ZGV*", "fmv-features", "polly-optimized", "polly.skip.fn", "polly-rs-*",
];

/// Under these a function is entered by a call, and may call others: C, `fast`, `cold`, the three
/// `preserve`s, Swift's two and `tail`; then `stdcall`, `fastcall`, ARM's three, `thiscall`, System V,
/// Win64, `vectorcall`, `regcall`, and AArch64's two for vectors.
const CALLING_CONVENTIONS: &[u32] = &[0, 8, 9, 14, 15, 21, 16, 20, 18, 64, 65, 66, 67, 68, 70, 78, 79, 80, 92, 97, 98];

fn is_listed(list: &[&str], name: &str) -> bool {
    list.iter().any(|entry| entry.strip_suffix('*').map_or(name == *entry, |start| name.starts_with(start)))
}

pub fn belongs_to_the_code(attribute: &str) -> bool {
    is_listed(OF_THE_CODE, attribute)
}

/// Whether it is known to be safe to add calls to it, and to move its code into another function.
pub fn may_gain_calls(function: Function) -> bool {
    let is_known = |name: &String| belongs_to_the_code(name) || is_listed(OF_THE_SYMBOL, name);
    !is_handler(function) && !function.has_garbage_collector() && function.attribute_names().iter().all(is_known)
}

/// Whether it may be entered by something other than a call, which expects its registers back.
pub fn is_handler(function: Function) -> bool {
    !CALLING_CONVENTIONS.contains(&function.calling_convention())
        || ["interrupt", "signal", "no_caller_saved_registers"].into_iter().any(|name| function.has_attribute(name))
}

/// Whether the module shows that it runs, itself or through its callers, where nothing may wait for a lock.
pub fn must_not_block(function: Function) -> bool {
    let is_urgent = |function: Function| {
        const X86_INTERRUPT: u32 = 83;
        function.has_attribute("sanitize_realtime")
            || function.has_attribute("interrupt")
            || function.calling_convention() == X86_INTERRUPT
    };
    // Few modules have any such function, and to look for one is quicker than to find all callers.
    is_urgent(function) || (function.neighbours().any(is_urgent) && function.callers().into_iter().any(is_urgent))
}

/// The bytes of stack past which the back end warns of a frame.
pub fn frame_limit(function: Function) -> Option<u64> {
    function.string_attribute("warn-stack-size")?.parse().ok()
}

/// Whether `target-features` has this entry, such as `+avx` or `-sse`.
pub fn has_feature(function: Function, entry: &str) -> bool {
    function.string_attribute("target-features").is_some_and(|features| features.split(',').any(|own| own == entry))
}

/// Whether it may use no floating-point or vector register that the source does not ask for, as in kernels.
pub fn keeps_to_general_registers(function: Function) -> bool {
    function.has_attribute("noimplicitfloat")
        || function.string_attribute("use-soft-float").is_some_and(|value| value == "true")
        || ["-sse", "-fp-armv8"].into_iter().any(|entry| has_feature(function, entry) && !is_32_bit(function))
}

/// Where features are also listed as absent because the processor is old.
fn is_32_bit(function: Function) -> bool {
    function.pointer_bits() <= 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_ending() {
        assert!(belongs_to_the_code("no-builtins") && belongs_to_the_code("no-builtin-memset"));
        assert!(belongs_to_the_code("ssp") && !belongs_to_the_code("sspx"));
    }

    #[test]
    fn no_attribute_is_in_both_lists() {
        assert!(OF_THE_CODE.iter().all(|name| !is_listed(OF_THE_SYMBOL, name.trim_end_matches('*'))));
        assert!(OF_THE_SYMBOL.iter().all(|name| !is_listed(OF_THE_CODE, name.trim_end_matches('*'))));
    }
}
