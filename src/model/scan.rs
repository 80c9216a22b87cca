//! Facts about data, which the run-time check finds and verifies with loops of its own.

use super::{InvariantId, ParamId, Poly, Span, ValueId};
use crate::isl::PwAff;

/// A value that the region computes from cells that it does not write. It is taken to be the same
/// in all iterations.
#[derive(Clone)]
pub struct Scan {
    /// Each offset is `sum(factor * function)`, on the counters that the value depends on.
    pub probe: Probe<Vec<(Poly<ParamId>, PwAff)>>,
    /// For each of those counters, its range as a function of those before it. None is empty.
    pub ranges: Vec<Span>,
    /// The counters when the original first computes the value.
    pub first: Vec<PwAff>,
}

/// How to compute such a value in one iteration.
#[derive(Clone)]
pub enum Probe<Offset> {
    Invariant(InvariantId),
    /// Loads from so many bytes past a pointer what this instruction loads, or else a pointer.
    Load(Option<ValueId>, Box<Probe<Offset>>, Offset),
    /// Repeats an instruction, which cannot trap.
    Compute(ValueId, Vec<Probe<Offset>>),
    /// The first if the flag holds, and else the second. The other is not computed.
    Either(InvariantId, Box<[Probe<Offset>; 2]>),
    /// Whether a floating-point number is neither infinite nor a NaN.
    IsFinite(Box<Probe<Offset>>),
}

impl<Offset> Probe<Offset> {
    pub fn map_offsets<New>(&self, change: &mut impl FnMut(&Offset) -> New) -> Probe<New> {
        match self {
            Probe::Invariant(id) => Probe::Invariant(*id),
            Probe::Load(load, pointer, offset) => {
                Probe::Load(*load, Box::new(pointer.map_offsets(change)), change(offset))
            }
            Probe::Compute(source, inputs) => {
                Probe::Compute(*source, inputs.iter().map(|input| input.map_offsets(change)).collect())
            }
            Probe::Either(flag, ways) => {
                Probe::Either(*flag, Box::new(ways.each_ref().map(|way| way.map_offsets(change))))
            }
            Probe::IsFinite(number) => Probe::IsFinite(Box::new(number.map_offsets(change))),
        }
    }

    /// Itself, and all that it is computed from.
    pub fn parts(&self) -> Vec<&Probe<Offset>> {
        let inputs = match self {
            Probe::Invariant(_) => &[],
            Probe::Load(_, input, _) | Probe::IsFinite(input) => std::slice::from_ref(&**input),
            Probe::Compute(_, inputs) => &inputs[..],
            Probe::Either(_, ways) => &ways[..],
        };
        std::iter::once(self).chain(inputs.iter().flat_map(Probe::parts)).collect()
    }

    pub fn offsets(&self) -> impl Iterator<Item = &Offset> {
        self.parts().into_iter().filter_map(|part| if let Probe::Load(.., offset) = part { Some(offset) } else { None })
    }

    /// The loads of the region that it repeats.
    pub fn loads(&self) -> impl Iterator<Item = ValueId> {
        self.parts().into_iter().filter_map(|part| if let Probe::Load(load, ..) = part { *load } else { None })
    }
}
