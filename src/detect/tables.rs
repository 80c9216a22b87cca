//! Addresses that go through a table of indices, as in `a[up[i] * n + j]`.
//!
//! Such a table is as good as one of pointers to rows: row `i` starts at `a + up[i] * n`. The run-time
//! check then goes through its entries, as it does for any table.

use super::guesses::Guess;
use super::invariants::{Symbols, intern};
use super::region::{Address, Region};
use super::symbolic::{Atom, Base, Piece, Sum, Symbolic, in_params, is_affine, is_fixed, is_multilinear};
use crate::llvm::{Opcode, Value};
use crate::model::{Indexing, InvariantId};

/// An integer that is loaded from a table, as an atom of a [second reading](super::collapsed).
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    load: Value,
    table: InvariantId,
    pub at: Sum,
    is_signed: bool,
}

impl Region<'_> {
    /// For the loads that can be modelled so. The check would read the table whatever a branch on data says.
    pub(super) fn guesses_about_tables(&mut self) -> Vec<Guess> {
        let blocks = if self.symbols.takes_all_forms { self.symbols.live_blocks() } else { Vec::new() };
        let instructions: Vec<Value> = blocks.iter().flat_map(|&block| self.symbols.instructions(block)).collect();
        let mut written = Vec::new();
        for write in instructions.iter().filter(|at| at.writes_memory()) {
            let pointers = write.inputs().into_iter().filter(|input| input.ty().is_pointer());
            written.extend(pointers.filter_map(|pointer| self.symbols.start_of(pointer)));
        }
        let mut guesses = Vec::new();
        for load in instructions.into_iter().filter(|at| at.is(Opcode::LLVMLoad)) {
            if let Some(Address::Within(_)) = self.symbols.address(load.address())
                && let Some((entry, row)) = self.symbols.through_a_table(load.address())
                && let Some(Base::Indexed(indexing, ..)) = row.base
                && [indexing.base, entry.table].iter().all(|start| !written.contains(start))
                && self.symbols.home(entry.load).is_some_and(|block| self.unit_of(block).is_none())
            {
                guesses.push(Guess::Table(load.address()));
            }
        }
        guesses
    }
}

impl Symbols<'_> {
    fn start_of(&mut self, pointer: Value) -> Option<InvariantId> {
        match self.address(pointer)? {
            Address::Within(base) | Address::Known(Symbolic { base: Some(Base::Invariant(base)), .. }) => Some(base),
            Address::Known(_) => None,
        }
    }

    /// A load in the second reading, extended to `bits`. There must be fewer entries than iterations of the nest.
    pub(super) fn entry(&mut self, load: Value, is_signed: bool, bits: u32) -> Option<Symbolic> {
        if !self.is_second_reading() || !load.is(Opcode::LLVMLoad) || self.invariant(load).is_some() {
            return None;
        }
        let address = self.symbolic(load.address()).filter(|address| is_affine(&address.sum))?;
        let (Some(Base::Invariant(table)), 8 | 16 | 32 | 64) = (address.base, self.bits_of(load)?) else { return None };
        let (cfg, level) = (self.cfg, self.shape.level);
        let around: Vec<_> = cfg.loops_around(self.home(load)?).take_while(|&own| Some(own) != level).collect();
        let counters = self.atoms_in(&address.sum).into_iter().filter(|atom| matches!(atom, Atom::Counter(_))).count();
        if !(1..cfg.height(*around.last()?)).contains(&counters) {
            return None;
        }
        let piece = Piece::Entry(Entry { load, table, at: address.sum, is_signed });
        let sum = Sum::variable(Atom::Piece(intern(&mut self.pieces, piece)));
        Some(Symbolic { base: None, sum, bits, signed: true, unsigned: !is_signed, needs: address.needs })
    }

    pub(super) fn guessed_row(&mut self, pointer: Value) -> Option<Symbolic> {
        let is_guessed = self.guesses.contains(&Guess::Table(pointer)) && !self.is_second_reading();
        is_guessed.then(|| self.through_a_table(pointer)).flatten().map(|(_, row)| row)
    }

    /// An address that is linear in one entry, as a place in the row that the entry leads to.
    fn through_a_table(&mut self, pointer: Value) -> Option<(Entry, Symbolic)> {
        let known = self.read_again(pointer)?;
        let Some(Base::Invariant(base)) = known.base else { return None };
        let (atom, entry) = known.sum.variables().find_map(|atom| match atom {
            Atom::Piece(piece) => {
                if let Piece::Entry(entry) = &self.pieces[piece] {
                    Some((atom, entry.clone()))
                } else {
                    None
                }
            }
            _ => None,
        })?;
        let (scale, rest) = known.sum.divide(&Sum::variable(atom));
        let others: Vec<&Sum> = known.needs.iter().map(|need| &need.sum).chain([&rest, &entry.at]).collect();
        if !is_fixed(&scale) || !is_multilinear(&rest) || !others.iter().all(|sum| self.is_of_first_reading(sum)) {
            return None;
        }
        let entry_bytes = entry.load.ty().bytes(self.host.function);
        let indexing = Indexing { base, scale: in_params(&scale), entry_bytes, is_signed: entry.is_signed };
        let row = Base::Indexed(indexing, entry.table, entry.at.clone());
        Some((entry, Symbolic { base: Some(row), sum: rest, ..known }))
    }
}
