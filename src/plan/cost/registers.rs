//! The values that an innermost loop keeps at hand, against the registers that there are.

use super::leaf::Leaf;
use super::machine;
use super::traffic::Walk;
use crate::target::Target;

/// A value that stays in a register throughout the innermost loop: a result, or a hoisted operand.
pub struct Kept {
    pub is_float: bool,
    /// By loop: whether its value changes along it.
    pub moves: Vec<bool>,
}

/// How many values the leaves of one innermost loop have no register for. Each is loaded in each iteration.
pub fn spills<'a>(leaves: impl Iterator<Item = &'a Leaf>, target: Target) -> f64 {
    let (mut vector, mut general) = (0.0, 0.0);
    let mut rows_by_array: Vec<f64> = Vec::new();
    for leaf in leaves {
        let Some((_, outer)) = leaf.loops.split_last() else { continue };
        let has_lanes = leaf.loops.iter().any(|own| own.lanes > 1.0);
        for kept in &leaf.body.kept {
            let copies: f64 =
                outer.iter().zip(&kept.moves).filter(|(_, moves)| **moves).map(|(own, _)| own.copies).product();
            *if kept.is_float || has_lanes { &mut vector } else { &mut general } += copies;
        }
        // Each row that is walked has its address in a register.
        for touch in leaf.touches.iter().filter(|touch| touch.walk(outer.len()) != Walk::Stays) {
            let apart = outer.iter().enumerate().filter(|&(depth, _)| touch.walk(depth) == Walk::Across);
            let rows: f64 = apart.map(|(_, own)| own.copies * own.lanes).product();
            rows_by_array.resize(rows_by_array.len().max(touch.array.0 + 1), 0.0);
            rows_by_array[touch.array.0] = rows_by_array[touch.array.0].max(rows);
        }
    }
    general += rows_by_array.iter().sum::<f64>();
    let excess = |wanted: f64, registers: u64| (wanted + machine::WORKING_REGISTERS - registers as f64).max(0.0);
    excess(vector, target.registers) + excess(general, target.general_registers)
}
