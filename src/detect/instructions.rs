//! What an instruction means to the model.

use crate::decline::Obstacle;
use crate::llvm::{Host, Opcode, Type, TypeKind, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errno {
    Domain,
    Range,
    Either,
}

pub enum Role {
    /// It has no effect that the new code must repeat.
    Ignored,
    Phi,
    Branch,
    Pure,
    /// A function of the C library whose only effect is on `errno`.
    Math(Errno),
    Access,
    /// `memset`, `memcpy` or `memmove`.
    Bulk,
    UnknownCall,
    Unsupported(Obstacle),
}

fn errno_of(name: &str) -> Option<Errno> {
    let exact = |name| match name {
        "sqrt" | "sin" | "cos" | "acosh" | "fmod" | "remainder" => Some(Errno::Domain),
        "exp" | "exp2" | "exp10" | "expm1" | "cosh" | "sinh" | "hypot" | "ldexp" | "erfc" => Some(Errno::Range),
        "log" | "log2" | "log10" | "log1p" | "pow" | "tan" | "asin" | "acos" | "atan" | "atan2" | "tanh" | "asinh"
        | "atanh" | "cbrt" | "erf" => Some(Errno::Either),
        _ => None,
    };
    exact(name).or_else(|| exact(name.strip_suffix(['f', 'l'])?))
}

/// Pointers into other address spaces may be more than numbers, or be moved by a garbage collector.
fn is_ordinary_type(ty: Type) -> bool {
    !matches!(ty.kind(), TypeKind::Unsized | TypeKind::Pointer(1..)) && ty.parts().into_iter().all(is_ordinary_type)
}

fn is_ordinary(value: Value) -> bool {
    is_ordinary_type(value.ty()) && !value.is_swift_error()
}

/// A call that touches no memory and has no input to compute from tells of the frame or the thread
/// in which it runs, as `llvm.returnaddress(0)`, `llvm.threadlocal.address(@x)` and `pthread_self()` do.
fn tells_of_its_place(call: Value) -> bool {
    let is_selector = |input: Value| input.is_constant() && (input.ty().is_integer() || input.ty().is_pointer());
    !call.touches_memory() && call.inputs().into_iter().all(is_selector)
}

/// The user may have a function of the same name, which may do anything.
fn library_errno(host: Host, call: Value) -> Option<Errno> {
    errno_of(&call.callee()?).filter(|_| host.is_library_call(call) && !call.calls_own_function())
}

pub fn role(host: Host, instruction: Value) -> Role {
    use Opcode::*;
    let opcode = instruction.opcode().expect("it is an instruction");
    let intrinsic = instruction.intrinsic();
    let is_scope_declaration = || instruction.callee().is_some_and(|name| name.ends_with("noalias.scope.decl"));
    match (opcode, intrinsic.as_deref()) {
        (LLVMCall, Some("lifetime" | "dbg" | "assume" | "donothing" | "prefetch")) => Role::Ignored,
        (LLVMCall, Some("stacksave" | "stackrestore")) => Role::Ignored,
        (LLVMCall, Some("experimental")) if is_scope_declaration() => Role::Ignored,
        // The model tells a switch from a branch by the type of what it decides on.
        (LLVMSwitch, _) if instruction.operand(0).ty().kind() == TypeKind::Int(1) => {
            Role::Unsupported(Obstacle::ControlFlow)
        }
        (LLVMBr | LLVMSwitch | LLVMUnreachable, _) => Role::Branch,
        (LLVMIndirectBr | LLVMCallBr | LLVMRet | LLVMResume, _) => Role::Unsupported(Obstacle::ControlFlow),
        (LLVMInvoke, _) => Role::UnknownCall,
        (LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg, _) => Role::Unsupported(Obstacle::VolatileOrAtomic),
        (LLVMCall, _) if instruction.is_restricted_call() => Role::UnknownCall,
        _ if !is_ordinary(instruction) || !instruction.inputs().into_iter().all(is_ordinary) => {
            Role::Unsupported(Obstacle::Instruction)
        }
        _ if instruction.is_volatile_or_atomic() => Role::Unsupported(Obstacle::VolatileOrAtomic),
        (LLVMLoad | LLVMStore, _) if instruction.accessed_type().bytes(host.function) > 0 => Role::Access,
        (LLVMCall, Some("memset" | "memcpy" | "memmove")) if is_plain_bulk(instruction) => Role::Bulk,
        (LLVMPHI, _) => Role::Phi,
        (LLVMAlloca | LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad, _) => Role::Unsupported(Obstacle::Instruction),
        (LLVMCall, _) if instruction.callee().is_none() => Role::UnknownCall,
        (LLVMCall, _) if tells_of_its_place(instruction) => Role::Unsupported(Obstacle::Instruction),
        _ if !instruction.touches_memory() && !instruction.has_side_effects() => Role::Pure,
        (LLVMCall, _) if is_complex_division(instruction) => Role::Pure,
        (LLVMCall, _) => library_errno(host, instruction).map_or(Role::UnknownCall, Role::Math),
        _ => Role::Unsupported(Obstacle::Instruction),
    }
}

/// The compiler's own helper, which front ends call without saying that it only computes.
fn is_complex_division(call: Value) -> bool {
    matches!(call.callee().as_deref(), Some("__divsc3" | "__divdc3"))
        && !call.calls_own_function()
        && !call.inputs().into_iter().any(|input| input.ty().is_pointer())
}

/// Tells the three from their atomic and pattern-filling namesakes.
fn is_plain_bulk(call: Value) -> bool {
    call.callee().is_some_and(|name| !name.contains(".element.") && !name.contains(".pattern"))
}
