//! The cells that a run has touched.

use super::integers;
use super::values::{Kind, Symbol, hash, mix};
use crate::model::{ArrayId, Scop};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// How many values each subscript of an access by address takes. They are few, so that cells meet.
const CELLS_BY_ADDRESS: u64 = 4;

/// The keys are hashes already.
#[derive(Default)]
pub struct AsItIs(u64);

impl Hasher for AsItIs {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is one word")
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub type ByHash<T> = HashMap<u64, T, BuildHasherDefault<AsItIs>>;

#[derive(Clone)]
pub struct Location {
    pub array: ArrayId,
    pub subscripts: Vec<i64>,
}

pub struct Touched {
    pub location: Location,
    pub value: Symbol,
    pub is_written: bool,
}

/// What a run of the model did.
#[derive(Default)]
pub struct Trace {
    pub cells: ByHash<Touched>,
    /// The results of its calls and divisions.
    pub effects: HashSet<u64, BuildHasherDefault<AsItIs>>,
}

impl Location {
    /// A cell that depends on the address alone.
    pub fn at_address(scop: &Scop, array: ArrayId, address: u64) -> Location {
        let subscript = |dim: usize| (mix(address, dim as u64) % CELLS_BY_ADDRESS) as i64;
        Location { array, subscripts: (0..scop.arrays[array].rank()).map(subscript).collect() }
    }

    /// It is also the value that the cell starts with.
    pub fn key(&self) -> u64 {
        hash(Kind::Cell, [self.array.0 as u64].into_iter().chain(self.subscripts.iter().map(|&own| own as u64)))
    }

    pub fn text(&self, scop: &Scop) -> String {
        format!("{}{:?}", scop.arrays[self.array].name, self.subscripts)
    }

    fn further(&self, cells: u64) -> Location {
        let mut next = self.clone();
        next.subscripts.last_mut().into_iter().for_each(|last| *last += cells as i64);
        next
    }

    /// Reads a value that takes up some neighbouring cells, one cell at a time.
    pub fn read<E>(
        &self,
        scop: &Scop,
        cells: u64,
        mut read: impl FnMut(&Location) -> Result<Symbol, E>,
    ) -> Result<Symbol, E> {
        if cells == 1 {
            return read(self);
        }
        let pieces = (0..cells).map(|cell| read(&self.further(cell))).collect::<Result<Vec<_>, E>>()?;
        let whole = pieces[0].piece(0, cells);
        if (0..cells).zip(&pieces).all(|(cell, &piece)| piece == whole.piece(cell, cells)) {
            return Ok(whole);
        }
        let bytes = scop.arrays[self.array].element.bytes;
        let number = if cells * bytes <= 8 { integers::joined(&pieces, bytes) } else { None };
        Ok(number.unwrap_or_else(|| Symbol::derived(Kind::Pieces, 0, &pieces)))
    }

    pub fn write<E>(
        &self,
        cells: u64,
        value: Symbol,
        mut write: impl FnMut(&Location, Symbol) -> Result<(), E>,
    ) -> Result<(), E> {
        if cells == 1 {
            return write(self, value);
        }
        (0..cells).try_for_each(|cell| write(&self.further(cell), value.piece(cell, cells)))
    }
}

impl Trace {
    pub fn touch(&mut self, location: &Location) -> &mut Touched {
        let key = location.key();
        let untouched = || Touched { location: location.clone(), value: Symbol::Plain(key), is_written: false };
        self.cells.entry(key).or_insert_with(untouched)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Otherwise a value that stays in a register would differ from one that goes through memory.
    #[test]
    fn a_wide_value_is_read_back_as_it_was_written() {
        let scop = Scop::parse("params n\n array x[n]").unwrap();
        let (start, value) = (Location { array: ArrayId(0), subscripts: vec![0] }, Symbol::Plain(7));
        let mut trace = Trace::default();
        let written = start.write(4, value, |cell, piece| {
            trace.touch(cell).value = piece;
            Ok::<_, ()>(())
        });
        written.unwrap();
        let mut read = |from: &Location, cells| from.read(&scop, cells, |cell| Ok::<_, ()>(trace.touch(cell).value));
        assert_eq!(read(&start, 4), Ok(value));
        assert_ne!(read(&start, 2), Ok(value));
        assert_ne!(read(&start.further(1), 4), Ok(value));
    }
}
