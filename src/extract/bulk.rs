//! `memset`, `memcpy` and `memmove`, as accesses of single cells.

use super::Extractor;
use super::affine::space;
use super::arrays::{Purpose, Use};
use crate::decline::{Decline, Obstacle};
use crate::detect::Rejection;
use crate::detect::needs::Need;
use crate::detect::symbolic::Sum;
use crate::isl::{Aff, Dim, MultiAff, PwAff};

/// A longer copy is one of a row, whose elements may be worth lanes.
const LARGEST_STRUCT_BYTES: i64 = 64;

/// What it takes for two arrays to have the same strides, if a copy of so many `bytes` is several rows of the first.
fn needs_of_one_shape(target: &[Sum], source: &[Sum], bytes: &Sum) -> Option<Vec<Need>> {
    let (rows, rest) = bytes.divide(target.first()?);
    let differences = target.iter().zip(source).map(|(own, other)| own.sub(other)).filter(|own| !own.is_zero());
    let needs: Vec<Need> = differences.map(|difference| Need::exactly(difference, 0)).collect();
    let is_possible = target.len() == source.len() && needs.iter().all(|need| need.sum.as_constant().is_none());
    (is_possible && rest.is_zero() && rows.as_constant().is_none()).then_some(needs)
}

impl Extractor<'_, '_> {
    /// The length of the copy that a use is a side of, if that is small and constant, and no integer's.
    pub(super) fn struct_bytes(&self, used: &Use) -> Option<i128> {
        let is_copy = used.ty.is_none() && used.instruction.operand(1).ty().is_pointer();
        let bytes =
            (is_copy && self.region.symbols.takes_all_forms).then(|| used.instruction.operand(2).as_int())??;
        ((1..=LARGEST_STRUCT_BYTES).contains(&bytes) && 8 % bytes != 0).then_some(bytes.into())
    }

    /// Turns a bulk operation into loops: one over elements, and more if it covers whole rows.
    pub(super) fn expand_bulk(&mut self, index: usize, strides: &[Vec<Sum>]) -> Result<(), Rejection> {
        let Use { instruction, block, ty: None, purpose: Purpose::Write, .. } = self.uses[index] else { return Ok(()) };
        let sides: Vec<usize> = (index..self.uses.len())
            .filter(|&side| self.uses[side].instruction == instruction && self.uses[side].ty.is_none())
            .collect();
        let reject = || Rejection { decline: Decline::from(Obstacle::Subscript), at: Some(instruction) };
        let mut length = self.region.symbols.symbolic(instruction.operand(2)).ok_or_else(reject)?;
        if length.bits < self.region.symbols.host.function.pointer_bits() {
            length.sum = length.clone().read(false, &mut length.needs).ok_or_else(reject)?;
        }
        let own = &strides[self.uses[index].access.array.0];
        let other = &strides[self.uses[sides[sides.len() - 1]].access.array.0];
        let guessed =
            self.region.symbols.takes_all_forms.then(|| needs_of_one_shape(own, other, &length.sum)).flatten();
        let extents_from = |first: usize| {
            let agree = guessed.is_some() || other.ends_with(&own[first..]);
            let totals = std::iter::once(&length.sum).chain(&own[first..]);
            let exact = |(total, stride): (&Sum, &Sum)| {
                Some(total.divide(stride)).filter(|(_, rest)| rest.is_zero()).map(|(count, _)| count)
            };
            totals
                .zip(&own[first..])
                .map(exact)
                .collect::<Option<Vec<Sum>>>()
                .filter(|extents| agree && (extents.len() == 1 || extents[0].as_constant() != Some(1)))
        };
        let extents = (0..own.len()).find_map(extents_from).ok_or_else(reject)?;
        length.needs.extend(extents.iter().map(|extent| Need::at_least(extent.clone(), 0)));
        length.needs.extend(guessed.into_iter().flatten());
        self.require(block, &length.needs, true);
        let element = self.arrays[self.uses[index].access.array].element.bytes;
        if self.struct_bytes(&self.uses[index]) == Some(element.into()) {
            let are_known = sides.iter().all(|&side| self.uses[side].access.subscripts.is_some());
            return if are_known { Ok(()) } else { Err(reject()) };
        }

        let place = self.place(block);
        let mut domain = self.uses[index].domain.add_dims(Dim::Out, extents.len());
        let wide = space(domain.rank());
        let outer = MultiAff::prefix(&wide, &space(place.len()));
        let extents: Vec<PwAff> = extents.iter().map(|extent| self.function(extent, &place).pullback(&outer)).collect();
        let mut steps: Vec<PwAff> = (place.len()..domain.rank()).map(|dim| Aff::var(&wide, dim).to_pw()).collect();
        for (step, extent) in steps.iter().zip(&extents) {
            domain = domain.intersect(&step.nonneg_set()).intersect(&extent.sub(step).add_constant(-1).nonneg_set());
        }
        if let [target, source] = [sides[0], sides[sides.len() - 1]].map(|side| &self.uses[side])
            && sides.len() == 2
            && target.access.array == source.access.array
            && instruction.intrinsic().is_some_and(|name| name == "memmove")
        {
            // A move within one array runs away from the overlap.
            let shift =
                target.offset.as_ref().zip(source.offset.as_ref()).and_then(|(to, from)| to.sub(from).as_constant());
            if shift.filter(|_| target.row == source.row && target.turn == source.turn).ok_or_else(reject)? > 0 {
                steps = steps.iter().zip(&extents).map(|(step, extent)| extent.sub(step).add_constant(-1)).collect();
            }
        }
        for side in sides {
            let used = &mut self.uses[side];
            let subscripts = used.access.subscripts.as_mut().ok_or_else(reject)?;
            subscripts.iter_mut().for_each(|subscript| *subscript = subscript.pullback(&outer));
            subscripts
                .iter_mut()
                .rev()
                .zip(steps.iter().rev())
                .for_each(|(subscript, step)| *subscript = subscript.add(step));
            used.domain = domain.clone();
        }
        Ok(())
    }
}
