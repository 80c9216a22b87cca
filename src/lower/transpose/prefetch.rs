//! Lanes that walk along rows of one array often walk down the columns of another. The processor does not
//! foresee that, so each group fetches the lines of the group after the next.

use super::rows::certain_steps;
use crate::loops::{Access, Cell, Expr, Memory, Pattern, Place, Step, Var, substitute};
use crate::model::Scop;

/// A pointer to a row would have to be loaded.
pub fn can_be_prefetched(scop: &Scop, cell: &Cell) -> bool {
    matches!(cell.memory, Memory::Array(array) if scop.arrays[array].is_memory() && scop.pointer_dimensions(array) == 0)
}

/// For the `body` of a loop over `var`, in groups of so many lanes.
pub fn of_columns(scop: &Scop, body: &[Step], var: Var, lanes: u32) -> Vec<Step> {
    let mut cells: Vec<&Cell> = Vec::new();
    for access in certain_steps(body).filter_map(Step::access) {
        let Access { place: Place::Cell(cell), .. } = access else { continue };
        let rows = &cell.subscripts[..cell.subscripts.len().saturating_sub(1)];
        let is_in_known_row = |known: &&Cell| known.memory == cell.memory && known.subscripts.starts_with(rows);
        let walks_down = cell.pattern == Pattern::Spaced(1) && rows.iter().any(|row| row.uses(var));
        if can_be_prefetched(scop, cell) && walks_down && !cells.iter().any(is_in_known_row) {
            cells.push(cell);
        }
    }
    let mut steps: Vec<Step> = cells.into_iter().cloned().map(Step::Prefetch).collect();
    substitute(&mut steps, Var::Lane, &Expr::int(2 * i64::from(lanes)));
    steps
}
