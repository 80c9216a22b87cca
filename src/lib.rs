//! polly-rs: a polyhedral loop optimizer for LLVM. `docs/architecture.md` is the map.

pub mod decline;
pub mod deps;
pub mod detect;
mod dot;
pub mod emit;
mod exchange;
pub mod extract;
mod fault;
pub mod isl;
pub mod jscop;
pub mod legality;
pub mod limits;
pub mod llvm;
pub mod loops;
pub mod lower;
pub mod model;
pub mod options;
mod passes;
pub mod pipeline;
pub mod plan;
mod plugin;
mod remarks;
mod settings;
pub mod simplify;
pub mod target;
pub mod transform;
pub mod verify;
