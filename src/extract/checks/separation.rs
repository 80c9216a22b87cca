//! The steps that make distinct cells of the model distinct in memory, and the promises that lift them.

use crate::decline::Obstacle;
use crate::detect::Rejection;
use crate::detect::pointers::{field_distance, loaded_from, root};
use crate::extract::Extractor;
use crate::extract::arrays::{Purpose, Use};
use crate::llvm::TypeKind;
use crate::model::{ArrayId, ArrayKind, Check};

fn reject(obstacle: Obstacle, used: &Use) -> Rejection {
    Rejection { decline: obstacle.into(), at: Some(used.instruction) }
}

impl Extractor<'_, '_> {
    /// The steps, and the pairs of arrays that must be joined for want of one.
    pub(super) fn separations(&self) -> Result<(Vec<Check>, Vec<[ArrayId; 2]>), Rejection> {
        let arrays = || (0..self.arrays.len()).map(ArrayId);
        let (mut checks, mut joined) = (Vec::new(), Vec::new());
        for written in arrays().filter(|&array| self.is_written(array)) {
            if let Some(used) = self.uses_in_place(written).find(|used| used.purpose == Purpose::RowPointer) {
                return Err(reject(Obstacle::BasePointer, used));
            }
            if self.arrays[written].rank() > 1 && !self.is_promised_in_bounds(written) {
                checks.push(Check::Injective(written));
            }
            for other in arrays().filter(|&other| self.is_set_against(written, other)) {
                let mut both = self.uses_in_place(written).chain(self.uses_in_place(other));
                match both.find(|used| used.access.subscripts.is_none()) {
                    None => checks.push(Check::Apart(written, other)),
                    Some(_) if self.can_join([written, other]) => joined.push([written, other]),
                    Some(used) => return Err(reject(Obstacle::Aliasing, used)),
                }
            }
        }
        Ok((checks, joined))
    }

    /// The uses that are not hoisted.
    fn uses_in_place(&self, array: ArrayId) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |used| used.access.array == array && !matches!(used.purpose, Purpose::Preload(_)))
    }

    fn is_written(&self, array: ArrayId) -> bool {
        self.writes_to(array).next().is_some() || self.errno.is_some_and(|(_, errno)| errno == array)
    }

    /// Whether a step must show that the two are apart. Of two written arrays, the first asks for it.
    fn is_set_against(&self, written: ArrayId, other: ArrayId) -> bool {
        let has_had_its_turn = other <= written && self.is_written(other) && self.arrays[written].is_memory();
        self.arrays[other].is_memory()
            && self.uses_in_place(other).next().is_some()
            && !has_had_its_turn
            && self.may_overlap(written, other)
    }

    /// Only `first` may be `errno`.
    pub(super) fn may_overlap(&self, first: ArrayId, second: ArrayId) -> bool {
        let symbols = &self.region.symbols;
        if self.is_temporary(first) || self.is_temporary(second) {
            return false;
        }
        if self.options.ignore_aliasing && !self.may_be_one_array(first, second) {
            return false;
        }
        if !self.arrays[first].is_memory() {
            return self.could_hold_errno(second);
        }
        match (self.origin_of(first), self.origin_of(second)) {
            (Some(first), Some(second)) => !symbols.host.never_alias(symbols.origin(first), symbols.origin(second)),
            _ => true,
        }
    }

    fn could_hold_errno(&self, array: ArrayId) -> bool {
        let base = self.base_of(array).map(|base| self.region.symbols.origin(base));
        let is_own_object = base.is_some_and(|base| base.is_identified_object() && !base.is_argument());
        matches!(self.arrays[array].element.kind, TypeKind::Int(8 | 16 | 32)) && !is_own_object
    }

    /// Whether the source has one array where the model has these two, as with `g[i][j]` and
    /// `g[0][j]`. A promise that different arrays are apart says nothing of them.
    fn may_be_one_array(&self, first: ArrayId, second: ArrayId) -> bool {
        let symbols = &self.region.symbols;
        let start = |base| root(symbols.origin(base));
        if let (Some(first), Some(second)) = (self.origin_of(first), self.origin_of(second)) {
            let (first, second) = (start(first), start(second));
            return match field_distance(symbols.host.function, first, second) {
                Some(bytes) => bytes == 0,
                None => first == second || loaded_from(first).is_some_and(|own| Some(own) == loaded_from(second)),
            };
        }
        let (first, second) = (&self.arrays[first], &self.arrays[second]);
        match (&first.kind, &second.kind) {
            (&ArrayKind::Memory { base }, &ArrayKind::Rows { table, .. })
            | (&ArrayKind::Rows { table, .. }, &ArrayKind::Memory { base }) => {
                loaded_from(start(base)) == Some(start(table))
            }
            // With the same stride, they are different fields of the table's entries.
            (ArrayKind::Rows { table: own, .. }, ArrayKind::Rows { table: other, .. }) => {
                own == other && first.strides[0] != second.strides[0]
            }
            _ => false,
        }
    }

    /// Subscripts within their rows lead to distinct cells only if each stride is a whole number of the next.
    fn is_promised_in_bounds(&self, array: ArrayId) -> bool {
        let mut pairs = self.arrays[array].strides.windows(2);
        self.options.ignore_inbounds
            && self.base_of(array).is_some()
            && pairs.all(|pair| pair[0].divide(&pair[1]).1.is_zero())
    }
}
