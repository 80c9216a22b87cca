//! Moves lanes that lie far apart in blocks, which are transposed in registers.
//!
//! Where each lane walks along a row of its own, a few iterations need a few neighbours from each row.
//! One short move for each lane and two shuffles for each iteration then take the place of a gather or a
//! scatter. What those iterations write and read again stays in registers.
//!
//! ```text
//! for k { ... A[i + lane, k] ... }   =>   for g step 4 { a0, a1, a2, a3 = columns of A[i + lane, g]; ... a0 ...; ... a3 ... }
//! ```

mod blocks;
mod prefetch;
mod rows;

pub(super) use prefetch::can_be_prefetched;
pub(super) use rows::is_along_rows;

use super::Setting;
use crate::loops::{Expr, Finish, Loop, Names, Program, Step, any_step, substitute};
use crate::model::Scop;
use rows::Row;

pub fn transpose_blocks(setting: Setting, program: &mut Program) {
    program.body = transpose_in(setting, &mut program.names, std::mem::take(&mut program.body));
}

fn transpose_in(setting: Setting, names: &mut Names, steps: Vec<Step>) -> Vec<Step> {
    let mut rewritten = Vec::new();
    for step in steps {
        match &step {
            Step::For(inner) if is_innermost(inner) => match &rows::walked_by(setting, inner)[..] {
                [] => rewritten.push(step),
                rows => rewritten.extend(in_blocks(setting.scop, names, inner, rows)),
            },
            _ => rewritten.push(step.map_bodies(|body| transpose_in(setting, names, body))),
        }
    }
    rewritten
}

fn is_innermost(inner: &Loop) -> bool {
    inner.step.as_int() == Some(1) && !any_step(&inner.body, &|step| matches!(step, Step::For(_)))
}

/// A loop that runs several iterations at once, and the old one over what is left.
fn in_blocks(scop: &Scop, names: &mut Names, inner: &Loop, rows: &[Row]) -> [Step; 2] {
    let count = rows.iter().map(Row::iterations_for_blocks).max().expect("there is a row");
    let mut body = Vec::new();
    for iteration in 0..count {
        let mut own = inner.body.clone();
        substitute(&mut own, inner.var, &Expr::from(inner.var).plus(iteration));
        body.extend(own);
    }
    for row in rows {
        blocks::move_in_blocks(names, row, &mut body);
    }
    body.extend(prefetch::of_columns(scop, &body, inner.var, rows[0].ty.lanes));
    let start = names.new_var();
    substitute(&mut body, inner.var, &start.into());
    let whole = inner.in_strides(start, inner.last.plus(1 - count), count, body);
    let rest = Loop { first: inner.first_after_strides(count), finish: Finish::Verbatim, ..inner.clone() };
    [Step::For(whole), Step::For(rest)]
}
