//! Finds the rows that the lanes of an innermost loop walk along.

use crate::loops::{Access, CACHE_LINE, Cell, Loop, Memory, Pattern, Place, Step, Type, Var, visit};
use crate::lower::Setting;
use crate::lower::vectorize::spacing;
use crate::model::{Scop, Ty, gcd};
use crate::target::{TRANSPOSED_BYTES, TRANSPOSED_ELEMENT_BYTES, WIDEST_TRANSPOSED_STEP};

/// A row that is written goes through so many iterations at once, since each turn starts from memory.
const LEAST_REWRITTEN_ITERATIONS: i64 = 4;

/// The gathers and scatters whose cells differ only in the constant of the last subscript: their *position*.
pub struct Row {
    /// That of position 0.
    origin: Cell,
    pub ty: Type,
    /// How far the positions move in an iteration.
    pub step: i64,
    /// The positions of a block.
    pub width: i64,
    is_written: bool,
}

/// Takes the position off a cell.
fn split(cell: &Cell) -> Option<(Cell, i64)> {
    let mut origin = cell.clone();
    let position = std::mem::take(&mut origin.subscripts.last_mut()?.constant);
    Some((origin, position))
}

/// The steps that every iteration runs.
pub fn certain_steps(body: &[Step]) -> impl Iterator<Item = &Step> {
    body.iter().flat_map(|step| if let Step::Unit(unit) = step { &unit.body[..] } else { &[] })
}

/// By how many cells of its row a cell moves as `var` grows, if it is of a size that is worth transposing.
fn step_along_rows(scop: &Scop, cell: &Cell, var: Var, ty: Ty) -> Option<i64> {
    let (last, outer) = cell.subscripts.split_last()?;
    let stays_in_row = outer.iter().all(|subscript| !subscript.uses(var));
    let step = last.slope(var).filter(|&step| step != 0 && spacing(scop, cell, var, ty) == Some(step))?;
    (stays_in_row && TRANSPOSED_ELEMENT_BYTES.contains(&ty.bytes)).then_some(step)
}

/// Whether it moves to its neighbour.
pub fn is_along_rows(scop: &Scop, cell: &Cell, var: Var, ty: Ty) -> bool {
    step_along_rows(scop, cell, var, ty) == Some(1)
}

pub fn walked_by(setting: Setting, inner: &Loop) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for step in certain_steps(&inner.body) {
        if rows.iter().all(|row| row.position(step).is_none()) {
            rows.extend(Row::of(setting, inner, step));
        }
    }
    rows.retain(|row| row.has_no_gaps(inner) && (!row.is_written || row.is_on_its_own(setting.scop, inner)));
    rows
}

/// The loads and stores of a loop that go to some memory.
fn accesses_to(inner: &Loop, memory: Memory) -> Vec<&Step> {
    let mut found = Vec::new();
    visit(&inner.body, &mut |step| match step.access().map(|access| &access.place) {
        Some(Place::Cell(cell)) if cell.memory == memory => found.push(step),
        Some(&Place::Pointer(array, _)) if Memory::Array(array) == memory => found.push(step),
        _ => {}
    });
    found
}

impl Row {
    fn of(Setting { scop, target, .. }: Setting, inner: &Loop, step: &Step) -> Option<Row> {
        let (Access { place: Place::Cell(cell), mask: None, .. }, ty) = step.typed_access()? else {
            return None;
        };
        if cell.pattern != Pattern::Scattered || ty.lanes == 1 || !ty.lanes.is_power_of_two() {
            return None;
        }
        let step = step_along_rows(scop, cell, inner.var, ty.element)?;
        let is_written = accesses_to(inner, cell.memory).into_iter().any(|own| matches!(own, Step::Store(_)));
        // A core stores half as often as it loads, so up to a line at once is worth the dearer shuffles.
        let bytes = if is_written && target.vector_bytes >= CACHE_LINE { CACHE_LINE } else { TRANSPOSED_BYTES };
        let width = (bytes / ty.element.bytes).min(ty.lanes.into()) as i64;
        let row = Row { origin: split(cell)?.0, ty, step, width, is_written };
        (step.abs() <= WIDEST_TRANSPOSED_STEP).then_some(row)
    }

    /// That of a load or a store of this row.
    pub fn position(&self, step: &Step) -> Option<i64> {
        let (Access { place: Place::Cell(cell), mask: None, .. }, ty) = step.typed_access()? else { return None };
        let (origin, position) = split(cell)?;
        (origin == self.origin && ty == self.ty).then_some(position)
    }

    pub fn at(&self, position: i64) -> Access {
        let mut cell = self.origin.clone();
        cell.subscripts.last_mut().expect("a row has a subscript").constant = position;
        Access { place: Place::Cell(cell), mask: None, alignment: 1 }
    }

    /// Whether the iterations touch every cell on their way.
    fn has_no_gaps(&self, inner: &Loop) -> bool {
        let positions: Vec<i64> = certain_steps(&inner.body).filter_map(|step| self.position(step)).collect();
        (0..self.step.abs()).all(|field| positions.iter().any(|position| position.rem_euclid(self.step) == field))
    }

    /// Whether the loop gets at its cells by no other way, and no two lanes share one. Only then can stores wait.
    fn is_on_its_own(&self, scop: &Scop, inner: &Loop) -> bool {
        let Memory::Array(array) = self.origin.memory else { return false };
        let own = certain_steps(&inner.body).filter(|step| self.position(step).is_some());
        let mut outer = self.origin.subscripts.iter().rev().skip(1);
        own.count() == accesses_to(inner, self.origin.memory).len()
            && outer.any(|subscript| subscript.slope(Var::Lane).is_some_and(|slope| slope != 0))
            && !scop.rests_on_a_promise(array)
    }

    /// How many iterations together cover whole blocks. It is a power of two.
    pub fn iterations_for_blocks(&self) -> i64 {
        let whole = self.width / gcd(self.width.into(), self.step.into()) as i64;
        if self.is_written { whole.max(LEAST_REWRITTEN_ITERATIONS) } else { whole }
    }
}
