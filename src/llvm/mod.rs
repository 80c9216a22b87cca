//! Handles to LLVM's objects, over inkwell, the C API and the C++ bridge.
//!
//! A handle is a plain pointer that is valid while its function is being processed. Nothing
//! deletes original IR, and cached analyses die with the IR they describe, so none dangles.

mod builder;
mod edit;
pub mod flags;
mod functions;
mod host;
mod operations;
mod platform;
mod text;
mod types;
mod values;

pub use builder::{Builder, Metadata};
pub use edit::{delete_blocks, delete_dead_instructions};
pub use functions::outline;
pub use host::{BlockFacts, Cache, Host};
pub use operations::FloatPredicate;
pub use platform::{FloatUse, Machine};
pub use text::Text;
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
