//! Handles to LLVM's objects, over inkwell, the C API and the C++ bridge.
//!
//! # Safety
//!
//! Every `unsafe` block in this module rests on one of these contracts.
//!
//! - **Handles** (`Value`, `Block`, `Function`, `Type`, `Metadata`) are pointers that LLVM owns, and
//!   never null. They are made and used during one run of a pass, on its thread. Only
//!   [`Host::cached`] keeps them longer, and the pass manager drops that cache when the IR changes.
//! - **Deleting.** `erase`, `replace_with`, `delete_blocks`, `delete_dead_instructions`, `add_funclet_bundles` and
//!   `run_passes` leave handles stale, and no type prevents their use. So they are called only on
//!   new code once it is complete, or as the last step on a function.
//! - **Kinds.** LLVM casts without checking. A method that is for one kind of value, such as a PHI,
//!   either asserts the kind or names it in its comment, and then the caller has tested the opcode.
//! - **Bridge functions** take handles as the pointers that they wrap, and structures as
//!   `repr(C)` twins of the C++ ones. They throw nothing, and keep no borrowed `Text` or slice.
//! - **Callbacks** get back the `user` pointer that was passed with them, and run only during that call.
//!
//! # What is inkwell's
//!
//! Functions, attributes, the making of types, and what only instructions have. The rest calls the C
//! API, since we read IR that others wrote: inkwell's enums of types and values panic on labels,
//! tokens, metadata and target types, and it has no handle for "any value". Its version for LLVM 18
//! also cannot wrap a block, and has other signatures for operands and for integer types.

mod builder;
mod edit;
mod facts;
pub mod flags;
mod functions;
mod globals;
mod host;
mod operations;
mod platform;
mod source;
mod text;
mod trace;
mod types;
mod values;

pub use builder::{Builder, Metadata};
pub use edit::{delete_blocks, delete_dead_instructions};
pub use functions::outline;
pub use host::{BlockFacts, Cache, Host};
pub use operations::FloatPredicate;
pub use platform::{FloatUse, Machine, OperationCost, other_processors, x86_features, x86_processors};
pub use source::{RemarkKind, SourcePlace, demangle};
pub use text::Text;
pub use trace::TraceEvent;
pub use types::{Type, TypeKind};
pub use values::{Block, Function, GepOffset, Opcode, Predicate, Value};

#[cfg(not(feature = "llvm18"))]
use inkwell::{self, llvm_sys as sys};
#[cfg(feature = "llvm18")]
use {llvm_plugin::inkwell, llvm_sys as sys};

/// Declares functions of the C++ bridge. Handles are passed as the pointers that they wrap.
macro_rules! bridge {
    ($(fn $name:ident($($arg:ty),*) $(-> $ret:ty)?;)*) => {
        unsafe extern "C" { $(fn $name($(_: $arg),*) $(-> $ret)?;)* }
    };
}
use bridge;
