//! From a schedule tree to the lowered form, as a list of passes.
//!
//! [`ast`] holds the loops that isl writes, on which the order is proved. Each pass after that keeps
//! to what [`Style`](crate::model::Style) allows, and `verify` tests that it does.

pub mod ast;
mod buffers;
pub mod causes;
mod edges;
mod expand;
pub mod guard;
mod hold;
mod jam;
mod lane_sums;
mod pieces;
mod predicate;
mod product;
mod ragged;
mod reuse;
mod statement;
#[cfg(test)]
mod tests;
mod threads;
mod transpose;
mod vectorize;

use crate::decline::Decline;
use crate::isl::Set;
use crate::loops::Program;
use crate::model::Scop;
use crate::options::Options;
use crate::target::Target;
use ast::Ast;

/// What the passes work from.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub scop: &'a Scop,
    pub target: Target,
    pub options: &'a Options,
}

/// `known` is what holds of the parameters even if the run-time check fails.
pub fn lower(setting: Setting, ast: &Ast, known: &Set) -> Result<Program, Decline> {
    let mut program = expand::expand(setting, ast);
    buffers::allot(setting, known, &mut program)?;
    edges::group_iterations(setting.target, &mut program);
    jam::jam(&mut program);
    vectorize::vectorize(setting, &mut program);
    transpose::transpose_blocks(setting, &mut program);
    reuse::reuse_loads(&mut program);
    Ok(program)
}
