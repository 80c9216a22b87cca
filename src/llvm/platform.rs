//! What LLVM knows of the machine, the operating system and its library.

use super::host::Analyses;
use super::text::{TextSink, collect_texts};
use super::{Function, Host, Text, Type, Value, bridge};
use std::ffi::c_void;

bridge! {
    fn prs_visit_triple(Function, *mut c_void, TextSink);
    fn prs_is_kernel_code(Function) -> bool;
    fn prs_load_assembler(Function) -> bool;
    fn prs_machine(Function, Analyses, &mut Machine);
    fn prs_operation_cost(Function, Analyses, Text, bool, u32, u32, &mut OperationCost);
    fn prs_library_has(Function, Analyses, Text) -> bool;
    fn prs_is_foreign_name(Function, Text) -> bool;
    fn prs_declare(Function, Text, Type, *const Type, u32, bool) -> Value;
    fn prs_private_variable(Function, Text, Type) -> Value;
    fn prs_visit_processors(bool, *mut c_void, TextSink);
    fn prs_visit_x86_features(Text, *mut c_void, TextSink);
    fn prs_float_use(Function) -> FloatUse;
}

/// The parts of the target's triple, as LLVM spells them whatever the user wrote.
pub struct Triple {
    pub architecture: String,
    /// All of Apple's are `darwin`.
    pub system: String,
    pub environment: String,
    pub object_format: String,
}

/// What TargetTransformInfo says for one function.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Machine {
    /// The width that LLVM prefers.
    pub vector_bits: u32,
    pub vector_registers: u32,
    pub general_registers: u32,
    /// It has masked loads and stores of 32-bit lanes, and of bytes.
    pub has_masks: bool,
    pub has_narrow_masks: bool,
    /// Vector arithmetic may give other bits than scalar arithmetic, as on ARMv7.
    pub vector_floats_differ: bool,
    pub is_gpu: bool,
}

/// In cycles: how long an operation keeps its unit busy, for a scalar and for a vector, and how long its result takes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct OperationCost {
    pub scalar: u8,
    pub vector: u8,
    pub latency: u8,
}

/// The strictest floating-point arithmetic in a function.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum FloatUse {
    None,
    /// Conversions, and operations with all fast-math flags.
    Relaxed,
    Exact,
}

impl Host {
    pub fn machine(self) -> Machine {
        let mut machine = Machine::default();
        unsafe { prs_machine(self.function, self.analyses, &mut machine) };
        machine
    }

    /// `name` is that of a binary instruction, `smin` or `sqrt`. Narrow floats are priced as the `float`s that they become.
    pub fn operation_cost(self, name: &str, is_float: bool, bits: u32, lanes: u32) -> OperationCost {
        let mut cost = OperationCost::default();
        unsafe { prs_operation_cost(self.function, self.analyses, name.into(), is_float, bits, lanes, &mut cost) };
        cost
    }

    /// Whether TargetLibraryInfo lets this function call the C library's function of that name.
    pub fn library_has(self, name: &str) -> bool {
        unsafe { prs_library_has(self.function, self.analyses, name.into()) }
    }
}

impl Function {
    pub fn target_triple(self) -> Triple {
        let parts = collect_texts(|user, sink| unsafe { prs_visit_triple(self, user, sink) });
        let [architecture, system, environment, object_format] = parts.try_into().expect("a triple has four parts");
        Triple { architecture, system, environment, object_format }
    }

    /// Whether the module has the code model of an operating system's kernel.
    pub fn is_kernel_code(self) -> bool {
        unsafe { prs_is_kernel_code(self) }
    }

    /// Whether the host can compile inline assembly for this target. If need be, that is switched on.
    pub fn load_assembler(self) -> bool {
        unsafe { prs_load_assembler(self) }
    }

    /// Whether a call of `name` would leave the module: nothing in it has the name, but for a function's declaration.
    pub fn is_foreign_name(self, name: &str) -> bool {
        unsafe { prs_is_foreign_name(self, name.into()) }
    }

    /// The address of an external function. If it is `weak`, and the module has not declared it
    /// already, a program links without it, and the address is then null.
    pub fn declare(self, name: &str, result: Type, parameters: &[Type], weak: bool) -> Value {
        unsafe { prs_declare(self, name.into(), result, parameters.as_ptr(), parameters.len() as u32, weak) }
    }

    /// The address of the module's own variable of that name, which is made on first use and starts as zero.
    pub fn private_variable(self, name: &str, ty: Type) -> Value {
        unsafe { prs_private_variable(self, name.into(), ty) }
    }

    pub fn float_use(self) -> FloatUse {
        unsafe { prs_float_use(self) }
    }
}

/// The names of the 64-bit ones.
pub fn x86_processors() -> Vec<String> {
    collect_texts(|user, sink| unsafe { prs_visit_processors(true, user, sink) })
}

/// Those of ARM, AArch64 and RISC-V.
pub fn other_processors() -> Vec<String> {
    collect_texts(|user, sink| unsafe { prs_visit_processors(false, user, sink) })
}

/// None, unless it is one of [`x86_processors`].
pub fn x86_features(processor: &str) -> Vec<String> {
    collect_texts(|user, sink| unsafe { prs_visit_x86_features(processor.into(), user, sink) })
}
