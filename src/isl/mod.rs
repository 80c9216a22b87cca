//! Safe, value-like isl objects over the library that isl-rs builds.
//!
//! Every method borrows its arguments, since a copy is only a reference count. A failure
//! unwinds with a [`Failure`] to the nearest `decline::contain`, so that formulas read as
//! formulas. Each thread has one isl context, and objects never leave their thread.
//! `ffi.rs` states the contracts that keep this safe.

mod context;
mod ffi;
mod flow;
mod functions;
mod meter;
mod repairs;
mod sets;
mod trees;

pub use context::{Failure, UNLIMITED, budget, context_is_unused, spent};
pub use ffi::Dim;
pub use flow::{OrderedAccess, last_sources};
pub use functions::{Aff, Linear, MultiAff, PwAff};
pub use meter::{operations, unmetered};
pub use sets::{BasicSet, Map, Set, Space, UnionMap, UnionSet};
pub use trees::{AstExpr, AstNode, AstOp, ExprView, NodeView, Schedule};
