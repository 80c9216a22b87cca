//! polly-rs: a polyhedral loop optimizer for LLVM. `docs/architecture.md` is the map.

pub mod decline;
pub mod deps;
pub mod detect;
pub mod dot;
pub mod extract;
pub mod isl;
pub mod jscop;
pub mod limits;
pub mod llvm;
pub mod model;
pub mod options;
mod passes;
mod plugin;
mod settings;
