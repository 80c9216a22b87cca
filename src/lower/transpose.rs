//! Loads lanes that lie far apart in blocks, which are transposed in registers.
//!
//! Where each lane walks along a row of its own, a few iterations need a few neighbours from each row.
//! One short load for each lane and two shuffles for each iteration then take the place of a gather.
//!
//! ```text
//! for k { ... A[i + lane, k] ... }   =>   for g step 4 { a0, a1, a2, a3 = columns of A[i + lane, g]; ... a0 ...; ... a3 ... }
//! ```

use super::vectorize::spacing;
use crate::loops::{Access, Cell, Columns, Definition, Expr, Loop, Names, Pattern, Place, Program, Step, Value};
use crate::loops::{Memory, Var, any_step, substitute};
use crate::model::{Scop, Ty};
use crate::target::TRANSPOSED_BYTES;

pub fn transpose_blocks(scop: &Scop, program: &mut Program) {
    program.body = transpose_in(scop, &mut program.names, std::mem::take(&mut program.body));
}

fn transpose_in(scop: &Scop, names: &mut Names, steps: Vec<Step>) -> Vec<Step> {
    let mut rewritten = Vec::new();
    for step in steps {
        let Step::For(inner) = &step else {
            rewritten.push(step.map_bodies(|body| transpose_in(scop, names, body)));
            continue;
        };
        match block_width(scop, inner) {
            Some(width) => rewritten.extend(in_blocks(scop, names, inner, width)),
            None => rewritten.push(step.map_bodies(|body| transpose_in(scop, names, body))),
        }
    }
    rewritten
}

/// The steps that every iteration runs.
fn certain_steps(body: &mut [Step]) -> impl Iterator<Item = &mut Step> {
    body.iter_mut().flat_map(|step| if let Step::Unit(unit) = step { &mut unit.body[..] } else { &mut [] })
}

/// Whether it gathers, in all lanes, cells that the loop walks through one by one and does not write.
fn walks_rows(scop: &Scop, inner: &Loop, load: &Definition) -> bool {
    let Value::Load(Access { place: Place::Cell(cell), mask: None, .. }) = &load.value else { return false };
    let writes_it = |step: &Step| match step {
        Step::Store(store) => match &store.access.place {
            Place::Cell(other) => other.memory == cell.memory,
            Place::Pointer(array, _) => cell.memory == Memory::Array(*array),
            Place::Slot(_) => false,
        },
        _ => false,
    };
    let is_gather = cell.pattern == Pattern::Scattered && load.ty.lanes > 1 && load.ty.lanes.is_power_of_two();
    is_gather && is_along_rows(scop, cell, inner.var, load.ty.element) && !any_step(&inner.body, &writes_it)
}

/// Whether a cell moves to its neighbour as `var` grows, and is of a size that is worth transposing.
pub(super) fn is_along_rows(scop: &Scop, cell: &Cell, var: Var, ty: Ty) -> bool {
    let [outer @ .., last] = &cell.subscripts[..] else { return false };
    let moves_by_one = last.slope(var) == Some(1) && outer.iter().all(|subscript| !subscript.uses(var));
    matches!(ty.bytes, 4 | 8) && moves_by_one && spacing(scop, cell, var, ty) == Some(1)
}

/// How many iterations of an innermost loop share a block, if it has such loads.
fn block_width(scop: &Scop, inner: &Loop) -> Option<u32> {
    if inner.step.as_int() != Some(1) || any_step(&inner.body, &|step| matches!(step, Step::For(_))) {
        return None;
    }
    let width = |step: &mut Step| match step {
        Step::Define(load) if walks_rows(scop, inner, load) => {
            Some(((TRANSPOSED_BYTES / load.ty.element.bytes) as u32).min(load.ty.lanes))
        }
        _ => None,
    };
    certain_steps(&mut inner.body.clone()).filter_map(width).min()
}

/// A loop over whole blocks, and the old one over what is left.
fn in_blocks(scop: &Scop, names: &mut Names, inner: &Loop, width: u32) -> [Step; 2] {
    let (start, stride) = (names.new_var(), i64::from(width));
    let (mut blocks, mut iterations) = (Vec::<Columns>::new(), Vec::new());
    for column in 0..width as usize {
        let mut body = inner.body.clone();
        for step in certain_steps(&mut body) {
            if let Step::Define(load) = step
                && walks_rows(scop, inner, load)
            {
                load.value = Value::Same(block_for(names, &mut blocks, load, width).results[column]);
            }
        }
        substitute(&mut body, inner.var, &Expr::from(start).plus(column as i64));
        iterations.extend(body);
    }
    let mut body: Vec<Step> = blocks.into_iter().map(Step::Columns).collect();
    substitute(&mut body, inner.var, &start.into());
    body.extend(iterations);
    let starts = [inner.first.clone(), inner.last.plus(1 - stride)];
    let whole = Loop::plain(start, inner.depth, starts, Expr::int(stride), body);
    [Step::For(whole), Step::For(Loop { first: inner.first_after_strides(stride), ..inner.clone() })]
}

/// Loads of the same cells share a block.
fn block_for<'b>(names: &mut Names, blocks: &'b mut Vec<Columns>, load: &Definition, width: u32) -> &'b Columns {
    let Value::Load(access) = &load.value else { unreachable!("it is a load") };
    let index = blocks.iter().position(|block| block.first == *access && block.ty == load.ty).unwrap_or(blocks.len());
    if index == blocks.len() {
        let results = (0..width).map(|_| names.new_reg()).collect();
        blocks.push(Columns { results, ty: load.ty, first: access.clone() });
    }
    &blocks[index]
}
