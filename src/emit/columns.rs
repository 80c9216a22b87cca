//! Blocks of cells that are transposed on their way between memory and the lanes.
//!
//! In memory's order, vector `r` of a block holds the rows of the lanes `r`, `r + width`, ... side by side.

use super::Emitter;
use crate::llvm::Value;
use crate::loops::{Cell, Columns, Expr, Place, Type, Var};

impl Emitter<'_> {
    pub(super) fn load_columns(&mut self, block: &Columns) -> Vec<Value> {
        let (width, mut vectors) = (block.regs.len(), Vec::new());
        for row in 0..width {
            let mut pieces = Vec::new();
            for address in self.addresses_of_vector(block, row) {
                pieces.push(self.load_from(&block.first, Type { lanes: width as u32, ..block.ty }, address, None));
            }
            vectors.push(self.b.concatenate(&pieces));
        }
        self.transposed(vectors, block.ty.lanes)
    }

    pub(super) fn store_columns(&mut self, block: &Columns) {
        let columns = block.regs.iter().map(|&column| self.spread(column, block.ty.lanes)).collect();
        let width = block.regs.len() as i64;
        for (row, vector) in self.transposed(columns, block.ty.lanes).into_iter().enumerate() {
            for (piece, address) in (0..).zip(self.addresses_of_vector(block, row)) {
                let cells = self.b.shuffle(vector, vector, piece * width..(piece + 1) * width);
                self.store_to(&block.first, cells, address, None);
            }
        }
    }

    fn addresses_of_vector(&mut self, block: &Columns, row: usize) -> Vec<Value> {
        let Place::Cell(cell) = &block.first.place else { unreachable!("a block is of cells") };
        let address = |lane: i64| {
            let subscripts = cell.subscripts.iter().map(|own| own.with(Var::Lane, &Expr::int(lane))).collect();
            self.address(&Cell { subscripts, ..*cell }, 0)
        };
        (row as i64..block.ty.lanes.into()).step_by(block.regs.len()).map(address).collect()
    }

    /// Transposes each square where it lies, by as many perfect shuffles as its width has bits.
    fn transposed(&self, mut vectors: Vec<Value>, lanes: u32) -> Vec<Value> {
        let (width, lanes) = (vectors.len() as i64, i64::from(lanes));
        let interleaved = |half: i64| {
            (0..lanes).map(move |lane| lane % 2 * lanes + lane / width * width + half * width / 2 + lane % width / 2)
        };
        for _ in 0..width.ilog2() {
            let (low, high) = vectors.split_at(vectors.len() / 2);
            let both_halves = |(&one, &other)| [0, 1].map(|half| self.b.shuffle(one, other, interleaved(half)));
            vectors = low.iter().zip(high).flat_map(both_halves).collect();
        }
        vectors
    }
}
